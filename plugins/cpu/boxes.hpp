#pragma once

#include "copy.hpp"

namespace crosscast::cpu {

/// Whether the two sides are densest along different axes, and are too large to go tile by tile.
bool needs_boxes(const Copier& copier, const xc_copy& copy);

/// Runs such a copy. Returns whether every value fit, and stops early if one does not.
bool copy_in_boxes(const Copier& copier, const xc_copy& copy);

}  // namespace crosscast::cpu
