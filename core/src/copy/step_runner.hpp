// One call into a plugin.
#pragma once

#include <cstdint>

#include "copy/layout.hpp"
#include "copy/route.hpp"

namespace crosscast::detail {

/// An allocation, or foreign memory, whose place and dtype the step knows.
struct Memory {
  void* handle;
  std::int64_t size;
};

/// The first value that failed a check, in the dtype that the failing step read.
struct Misfit : xc_misfit {
  Misfit() : xc_misfit{sizeof(xc_misfit), -1, {}} {}
  bool found() const { return index >= 0; }

  DType dtype = uint8;
};

/// Runs a step that is not windowed. With a stream it may only queue the work, and `misfit` is then
/// filled in by the time that the stream has been waited for.
///
/// Returns false if the entry declined. Throws Error for any other failure but a misfit.
[[nodiscard]] bool run_step(const Step& step, const Memory& source, const Memory& destination,
                            const Layout& layout, Misfit& misfit, xc_stream* stream = nullptr);

/// As run_step, for an entry whose arguments are ready.
[[nodiscard]] bool call_entry(const Step& step, const xc_copy& copy, std::int64_t bytes_written);

/// Moves bytes between the host and memory on a device.
void transfer(Step::Kind direction, const Place& place, void* handle, std::int64_t offset,
              std::int64_t size, void* host, xc_stream* stream = nullptr);

}  // namespace crosscast::detail
