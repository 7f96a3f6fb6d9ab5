/// @file
/// Typed views: header-only, constexpr, and usable in CUDA kernels. See docs/typed-views.md.
///
/// Nothing here needs libcrosscast, so bad input throws a standard exception and not Error:
/// std::out_of_range for an index outside a shape or a number too large for its width, and
/// std::invalid_argument for the rest. In device code it traps instead, which fails the kernel.
/// "Fails", in the comments of these headers, means either.
///
/// crosscast/view/array_bridge.hpp adds the conversions to and from Array.
#pragma once

#include "crosscast/view/copy.hpp"
#include "crosscast/view/dense_view.hpp"
#include "crosscast/view/indices.hpp"
#include "crosscast/view/shape.hpp"
#include "crosscast/view/strided_view.hpp"
#include "crosscast/view/strides.hpp"
#include "crosscast/view/text.hpp"
#include "crosscast/view/width.hpp"
