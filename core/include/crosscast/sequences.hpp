/// @file
/// Expressions that need no memory, since each element follows from its position. Such an
/// expression is computed on `device` unless it meets an array, and then on that array's device.
#pragma once

#include <cstdint>
#include <optional>

#include "crosscast/detail/export.hpp"
#include "crosscast/expression.hpp"

namespace crosscast {

/// From `start` up to `stop`, or down to it, and without it. It is computed as int64 if all three
/// are integers and else as float64, and converted to `dtype` in the mode `checked`.
CROSSCAST_API Expression arange(const Device& device, Scalar start, Scalar stop, Scalar step = 1,
                                std::optional<DType> dtype = std::nullopt);

/// `count` evenly spaced values, computed as float64. Without `endpoint`, they end a step short.
CROSSCAST_API Expression linspace(const Device& device, double start, double stop,
                                  std::int64_t count, bool endpoint = true, DType dtype = float64);

// An element of these depends only on the seed and on its row-major position in `shape`. So one
// expression always gives the same values, and independent ones need different seeds.

/// From 0 up to 1, and without it, with the same bits on every device.
CROSSCAST_API Expression random_uniform(const Device& device, const Dims& shape, std::uint64_t seed,
                                        DType dtype = float32);
/// With mean 0 and variance 1. Devices may differ in the last digits.
CROSSCAST_API Expression random_normal(const Device& device, const Dims& shape, std::uint64_t seed,
                                       DType dtype = float32);

}  // namespace crosscast
