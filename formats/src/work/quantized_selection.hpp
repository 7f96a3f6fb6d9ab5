#pragma once

#include "work/selection.hpp"

namespace crosscast::formats {

/// Gives an encoder to each tensor that is to be quantised, lists the others, and writes each
/// component's new settings. Throws Error for a model that a loader could not then use.
void choose_quantized(const Device& cpu, const Model& model, const ConvertOptions& options,
                      Selection& selection);

}  // namespace crosscast::formats
