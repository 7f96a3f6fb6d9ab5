// How a copy gets done: one step, or several with staging chunks between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "backend/device_state.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"

namespace crosscast::detail {

struct Route;

/// Elements at one end of a step.
struct Endpoint {
  MemorySpace memory_space;
  DType dtype;
  /// Whether the elements lie back to back in the order of the copy's axes. Axes that broadcast the
  /// source do not count against the source, and always count against the destination.
  bool dense = true;

  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

/// Everything that the choice of a route depends on.
struct RouteKey {
  Endpoint source;
  Endpoint destination;
  Mode mode;
  bool allow_staging = true;
  bool has_rounding = false;  ///< Whether one was chosen that gives other results than the default.
  /// When an entry declines, the next choice is a route of its own, which avoids that entry and
  /// those that `previous` avoided.
  const Entry* declined = nullptr;
  const Route* previous = nullptr;

  std::size_t hash() const {
    auto hash = static_cast<std::size_t>(mode);
    for (const Endpoint* endpoint : {&source, &destination}) {
      hash = (hash * 7 + endpoint->memory_space.container->id) * 17 + endpoint->dtype.id();
    }
    return hash;
  }

  friend bool operator==(const RouteKey&, const RouteKey&) = default;
};

struct RouteStep {
  enum class Kind {
    entry,     ///< A plugin's copy entry.
    upload,    ///< Bytes from the host to a device.
    download,  ///< Bytes from a device to the host.
  };

  Kind kind;
  Endpoint from;
  Endpoint to;
  /// How the entry or the transfer sees each end.
  const ContainerView* from_view;
  const ContainerView* to_view;
  /// For a windowed transfer, the one that moves elements between the window and the host's end.
  const Entry* entry = nullptr;
  xc_mode mode = XC_MODE_CHECKED;  ///< Of an entry that converts.

  MemorySpace seen_from() const { return {from.memory_space.device, *from_view->as}; }
  MemorySpace seen_to() const { return {to.memory_space.device, *to_view->as}; }

  /// Whose streams it can be queued on. Null if the host does the work.
  DeviceState* device() const {
    return seen_to().device != nullptr ? seen_to().device : seen_from().device;
  }

  /// A transfer of elements that are not dense, for a device with no kernel to gather them.
  bool is_windowed() const { return kind != Kind::entry && !(from.dense && to.dense); }

  /// A windowed transfer's `entry`, as a step between host addresses.
  RouteStep window_copy() const {
    const Endpoint host{MemorySpace(), from.dtype, /*dense=*/false};
    const ContainerView* view = host_container().host_view();
    return {Kind::entry, host, host, view, view, entry};
  }

  std::string describe() const;
};

struct Route {
  RouteKey key;
  std::vector<RouteStep> steps;

  bool exists() const { return !steps.empty(); }
  bool is_staged() const { return steps.size() > 1 || steps.front().is_windowed(); }
  std::vector<std::string> describe() const;
};

/// Says what was asked for, and what was looked for in vain.
std::string describe_missing_route(const RouteKey& key);

}  // namespace crosscast::detail
