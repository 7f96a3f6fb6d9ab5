// Random shapes and layouts, biased toward those that kernels treat specially.
#pragma once

#include <cstdint>

#include "crosscast/dims.hpp"
#include "operand.hpp"
#include "random.hpp"

namespace crosscast::conformance {

/// Of any rank up to 12, with at most `max_size` elements, and now and then with none.
Dims random_shape(Random& random, std::int64_t max_size);

/// Permuted, reversed, stepped, padded and offset, or only some of those. It can be written.
SlicedLayout random_layout(Random& random, const Dims& shape);

/// As `random_layout`, but it may also broadcast elements.
SlicedLayout random_source_layout(Random& random, const Dims& shape);

/// Host memory that may be misaligned, in its start or in its strides.
BufferPlacement random_host_placement(Random& random);

}  // namespace crosscast::conformance
