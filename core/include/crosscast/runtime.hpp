#pragma once

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/config.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/device.hpp"
#include "crosscast/element.hpp"

namespace crosscast {

namespace detail {
class RuntimeState;

template <class Range>
using RangeElement = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;
}  // namespace detail

/// Keeps foreign memory alive for as long as an array uses it.
using Owner = std::shared_ptr<const void>;

/// How one of a runtime's backends stands.
struct BackendStatus {
  /// One that is not required starts when it is first needed.
  enum class State { not_started, running, failed, disabled };

  std::string name;                  ///< As in the config.
  std::filesystem::path path;        ///< The plugin's file, once it has been found.
  State state = State::not_started;  ///< Whether it runs.
  std::string reason;                ///< Why it failed.
};

/// Which part of a file Runtime::map_file shows, and how.
struct MapOptions {
  /// Absent: one axis, over the rest of the file.
  std::optional<Dims> shape = std::nullopt;
  std::int64_t offset = 0;  ///< In bytes.
  bool writable = false;    ///< Writes go to the file.
};

/// What a runtime has done since it was made. See docs/embedding.md.
struct Counters {
  std::int64_t bytes_copied = 0;      ///< Written by copy entries, on the host or on a device.
  std::int64_t bytes_uploaded = 0;    ///< From the host to devices.
  std::int64_t bytes_downloaded = 0;  ///< From devices to the host.
  /// Copies that went through staging chunks, and computations that a device left to the CPU.
  std::int64_t staged_routes = 0;
  std::int64_t kernels_compiled = 0;  ///< Without those that the kernel cache had.
};

/// A set of backends, and the registry of what they can do.
///
/// It is a shared handle, safe to use from many threads, and independent of any other Runtime. Its
/// devices and arrays keep it alive.
class CROSSCAST_API Runtime {
 public:
  /// With Config::from_environment().
  Runtime();
  /// Starts the required backends, and throws Error if one fails.
  explicit Runtime(const Config& config);
  /// With the config in a JSON file.
  static Runtime from_config(const std::filesystem::path& file) {
    return Runtime(Config::load(file));
  }

  /// Takes "cpu", "cuda", "opencl:1", or "auto" for the best accelerator present and else the CPU.
  /// Starts the backend if need be, and throws Error with the reason if there is no such device.
  Device device(std::string_view name) const;
  /// Where host arrays live. With the `cpu` backend disabled it can hold data but not convert it.
  Device cpu() const;
  /// The device that CROSSCAST_DEVICE or the config names, or else the CPU.
  Device default_device() const;
  /// Starts every enabled backend, and lists the devices of those that run.
  std::vector<Device> devices() const;
  /// Starts nothing.
  std::vector<BackendStatus> backends() const;
  Counters counters() const;  ///< What it has done so far.
  /// Gives back the memory that its devices keep for later arrays and copies, so that other
  /// libraries can have it. Arrays are not affected, and it starts nothing.
  void release_idle_memory() const;

  /// As parse_dtype, but it also knows the plugins' dtypes.
  DType dtype(std::string_view name) const;

  // Wrapping shows host memory as an array without copying it. Const memory stays read-only. The
  // memory must outlive the array and its views, which an owner can see to.

  /// A std::vector, std::array, std::span or the like, on one axis. A container passed as an rvalue
  /// is moved into the array.
  template <class Range>
    requires Element<detail::RangeElement<Range>> &&
             std::contiguous_iterator<decltype(std::begin(std::declval<Range&>()))>
  Array wrap(Range&& values, Owner owner = nullptr) const {
    using Container = std::remove_cvref_t<Range>;
    if constexpr (std::is_lvalue_reference_v<Range> || detail::is_span<Container>) {
      return wrap(std::data(values), {std::ssize(values)}, {}, std::move(owner));
    } else {
      auto kept = std::make_shared<std::pair<Container, Owner>>(std::forward<Range>(values),
                                                                std::move(owner));
      return wrap(kept->first, kept);
    }
  }

  /// `first` is the element at index zero. Strides are in elements; none means row-major.
  template <Element T>
  Array wrap(T* first, const Dims& shape, const Dims& strides = {}, Owner owner = nullptr) const {
    return wrap_bytes(first, dtype_of<T>, shape, in_bytes(shape, strides, dtype_of<T>),
                      std::move(owner));
  }

  /// For a dtype that is known only at run time. Neither `first` nor the strides need be aligned.
  Array wrap_bytes(void* first, DType dtype, const Dims& shape, const Dims& byte_strides = {},
                   Owner owner = nullptr) const;
  Array wrap_bytes(const void* first, DType dtype, const Dims& shape, const Dims& byte_strides = {},
                   Owner owner = nullptr) const;

  /// Maps raw row-major data. As with any mapping, the file must not shrink while it is in use.
  Array map_file(const std::filesystem::path& file, DType dtype,
                 const MapOptions& options = {}) const;

 private:
  friend struct detail::Access;
  explicit Runtime(std::shared_ptr<detail::RuntimeState> state) : state_(std::move(state)) {}

  static Dims in_bytes(const Dims& shape, Dims strides, DType dtype);

  detail::Handle<detail::RuntimeState> state_;
};

/// The library's version: "1.2.3".
CROSSCAST_API std::string_view version();

}  // namespace crosscast
