// What one backend has registered, for the conformance suite. Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/abi.h"
#include "crosscast/detail/export.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/stream.hpp"

namespace crosscast::detail {

class Backend;

/// An xc_copy_entry, with its containers by name.
struct RegisteredEntry {
  std::size_t number;  ///< Its place among the backend's entries.
  std::string source_container;
  std::string destination_container;
  DType source_dtype;
  DType destination_dtype;
  xc_mode mode;
  bool is_dense_only;
  bool is_between_devices;
  decltype(xc_copy_entry::copy) function;  ///< To tell which entries share their code.
  /// What to give an entry whose `mode` is XC_MODE_WITH_ROUNDING.
  Mode rounded_mode = Mode::checked;
  Rounding rounding = {};
};

struct EntryResult {
  bool has_declined;
  xc_misfit misfit;  ///< Its index is -1 if the entry reported none.
};

class CROSSCAST_API Registrations {
 public:
  /// A backend that is not running has registered nothing.
  Registrations(Runtime runtime, std::string_view backend);

  /// Those with the same containers and dtypes come together.
  std::vector<RegisteredEntry> entries() const;
  std::vector<DType> dtypes() const;
  std::vector<Device> devices() const;
  /// Of its named kernels, in order and without repeats.
  std::vector<std::string> kernel_names() const;
  /// One of the plugin's optional tables, or null. It lives as long as this object.
  const void* extension(const char* name) const;

  /// Gives one entry a copy, whether or not the planner would choose it, and waits for the result.
  /// With `on_stream`, the copy is queued if its device has streams. Throws Error if the entry
  /// fails for any reason but a misfit.
  ///
  /// The arrays have one shape, are not empty, do not overlap, and are what the entry accepts. Host
  /// memory stands in for a mapped file.
  EntryResult run(const RegisteredEntry& entry, const Array& source, const Array& destination,
                  bool on_stream) const;
  /// As `run`, behind the work on a stream, which it then waits for. The stream is of the
  /// destination's device, or of the source's if the destination is in host memory.
  EntryResult run_on(const Stream& stream, const RegisteredEntry& entry, const Array& source,
                     const Array& destination) const;

 private:
  Runtime runtime_;
  const Backend* backend_ = nullptr;
};

}  // namespace crosscast::detail
