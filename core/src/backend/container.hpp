#pragma once

#include <string>
#include <vector>

#include "crosscast/abi.h"

namespace crosscast::detail {

struct Container;

/// One way to see a container's memory without copying it.
struct ContainerView {
  const Container* as;
  std::vector<decltype(xc_container_conversion::convert)> conversions = {};

  void* apply(xc_device* device, void* handle) const {
    for (const auto convert : conversions) handle = convert(device, handle);
    return handle;
  }
};

/// A kind of place where bytes live. It never changes once its backend has started.
struct Container {
  Container(xc_container number, std::string label, bool has_addresses)
      : id(number), name(std::move(label)), addressed(has_addresses), views{{this}} {}
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  /// Null if no conversion leads to that kind.
  const ContainerView* view_as(xc_container kind) const {
    for (const ContainerView& view : views) {
      if (view.as->id == kind) return &view;
    }
    return nullptr;
  }
  /// Null if the host cannot address this memory.
  const ContainerView* host_view() const { return view_as(XC_CONTAINER_HOST); }
  /// Whether it is one of the core's own two, which belong to no plugin's device.
  bool is_builtin() const { return id <= XC_CONTAINER_MAPPED_FILE; }

  xc_container id;
  std::string name;
  bool addressed;                    ///< See XC_CONTAINER_ADDRESSED.
  std::vector<ContainerView> views;  ///< Itself, then all that it converts to, nearest first.
};

const Container& host_container();
const Container& mapped_file_container();

}  // namespace crosscast::detail
