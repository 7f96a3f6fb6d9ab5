// Checks what a plugin tells the kit, so that its author's slip is an error that names the field.
#pragma once

#include <span>

#include "crosscast/kit/driver.hpp"

namespace crosscast::kit {

/// Fails with XC_UNAVAILABLE if there is no device.
void validate(const MemoryModel& memory, std::span<const DeviceDescription> devices);
void validate(const Target& target);

/// Passes on an object that the plugin's `function` has made, unless it is null.
template <class Object>
std::unique_ptr<Object> non_null(std::unique_ptr<Object> object, const char* function) {
  if (object) return object;
  throw sdk::Failure(XC_FAILED, std::string("the plugin's ") + function +
                                    " gave null; it must give an object, or throw sdk::Failure");
}

}  // namespace crosscast::kit
