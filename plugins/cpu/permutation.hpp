#pragma once

#include "copy.hpp"

namespace crosscast::cpu {

/// Whether the two sides are densest along different axes, and too large to go block by block.
bool is_large_permutation(const Copier& copier, const xc_copy& copy);

/// Runs such a copy. Returns whether every value fit, and stops early if one does not.
bool permute(const Copier& copier, const xc_copy& copy);

}  // namespace crosscast::cpu
