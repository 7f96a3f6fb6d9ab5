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
struct Station {
  Place place;
  DType dtype;
  bool dense;  ///< See Layout::is_dense.

  friend bool operator==(const Station&, const Station&) = default;
};

/// Everything that the choice of a route depends on.
struct RouteKey {
  Station source;
  Station destination;
  Mode mode;
  bool allow_staging = true;
  /// When an entry declines, the next choice is a route of its own, which avoids that entry and
  /// those that `previous` avoided.
  const Entry* declined = nullptr;
  const Route* previous = nullptr;

  std::size_t hash() const {
    auto hash = static_cast<std::size_t>(mode);
    for (const Station* station : {&source, &destination}) {
      hash = (hash * 7 + station->place.container->id) * 17 + station->dtype.id();
    }
    return hash;
  }

  friend bool operator==(const RouteKey&, const RouteKey&) = default;
};

struct Step {
  enum class Kind {
    entry,     ///< A plugin's copy entry.
    upload,    ///< Bytes from the host to a device.
    download,  ///< Bytes from a device to the host.
  };

  Kind kind;
  Station from;
  Station to;
  /// How the entry or the transfer sees each end.
  const ContainerView* from_view;
  const ContainerView* to_view;
  const Entry* entry = nullptr;

  Place seen_from() const { return {from.place.device, *from_view->as}; }
  Place seen_to() const { return {to.place.device, *to_view->as}; }

  /// Whose streams it can be queued on. Null if the host does the work.
  DeviceState* device() const {
    return seen_to().device != nullptr ? seen_to().device : seen_from().device;
  }

  /// A transfer of elements that are not dense, for a device with no kernel to gather them.
  bool is_windowed() const { return kind != Kind::entry && !(from.dense && to.dense); }

  std::string describe() const;
};

struct Route {
  RouteKey key;
  std::vector<Step> steps;

  bool exists() const { return !steps.empty(); }
  bool is_staged() const { return steps.size() > 1 || steps.front().is_windowed(); }
  std::vector<std::string> describe() const;
};

/// Says what was asked for, and what was looked for in vain.
std::string describe_missing_route(const RouteKey& key);

}  // namespace crosscast::detail
