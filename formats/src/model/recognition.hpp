// Finds the tensors that are codes and scales, by their names, dtypes and shapes.
#pragma once

#include "crosscast/device.hpp"
#include "io/json_file.hpp"
#include "model/model.hpp"

namespace crosscast::formats {

/// A quick look, which never misses one that is.
bool may_be_quantized(const Component& component);

/// Fills in the component's `quantized` and `leftovers`, and each part's `whole`. One that is known
/// but cannot be decoded is listed too, with its problem. `settings` may be null.
void find_quantized(const Device& cpu, Component& component, const Json& settings);

}  // namespace crosscast::formats
