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

struct DeviceInfo {
  std::string name;         ///< What Runtime::device takes: "cpu", "cuda:1".
  std::string backend;      ///< "cuda"
  std::string description;  ///< "NVIDIA H100 PCIe"
  std::vector<std::string> features;
  std::int64_t memory = 0;          ///< In bytes; zero if unknown.
  std::int64_t max_allocation = 0;  ///< In bytes; zero if there is no limit.
  bool is_accelerator = false;
  /// The kinds of memory that it can allocate, the default first: "cuda.device", "cuda.pinned".
  std::vector<std::string> containers;
};

/// A place for arrays. It is a shared handle, which keeps its runtime alive.
class CROSSCAST_API Device {
 public:
  const DeviceInfo& info() const;
  const std::string& name() const { return info().name; }
  Runtime runtime() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend struct detail::Access;
  explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}

  detail::Handle<detail::DeviceState> state_;
};

CROSSCAST_API std::ostream& operator<<(std::ostream& out, const Device& device);

}  // namespace crosscast
