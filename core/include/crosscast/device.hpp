#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"

namespace crosscast {

class Runtime;

namespace detail {
class DeviceState;
}

/// What is known of a device.
struct DeviceInfo {
  std::string name;                   ///< What Runtime::device takes: "cpu", "cuda:1".
  std::string backend;                ///< "cuda"
  std::string description;            ///< "NVIDIA H100 PCIe"
  std::vector<std::string> features;  ///< Such as "simd=avx2" or "reproducible_math".
  std::int64_t memory = 0;            ///< In bytes; zero if unknown.
  std::int64_t max_allocation = 0;    ///< In bytes; zero if there is no limit.
  /// Whether it is hardware apart from the CPU, which "auto" may pick.
  bool is_accelerator = false;
  /// The kinds of memory that it can allocate, the default first: "cuda.device", "cuda.pinned".
  std::vector<std::string> containers;
};

/// A place for arrays. It is a shared handle, which keeps its runtime alive.
class CROSSCAST_API Device {
 public:
  const DeviceInfo& info() const;  ///< It lasts as long as the runtime does.
  /// What Runtime::device takes: "cpu", "cuda:1".
  const std::string& name() const { return info().name; }
  Runtime runtime() const;  ///< The runtime that it belongs to.

  /// Devices of two runtimes are never equal.
  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend struct detail::Access;
  explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}

  detail::Handle<detail::DeviceState> state_;
};

/// Prints its name.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, const Device& device);

}  // namespace crosscast
