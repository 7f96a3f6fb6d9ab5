#pragma once

#include <cstdint>
#include <vector>

#include "case.hpp"

namespace crosscast::conformance {

/// For algorithms: none, a few, some around the sizes at which work is commonly split, and many.
inline std::vector<std::int64_t> algorithm_lengths(Context& context) {
  std::vector<std::int64_t> lengths{0, 1, 2, 3, 17, 255, 1024, 4097, 16'384, 16'385};
  lengths.push_back(context.random.between(1, 3) * context.effort(20'011, 100'003, 5'000'011));
  return lengths;
}

/// A fixed sample of the dtypes, which grows with the depth to all of them.
inline std::vector<DType> algorithm_dtypes(Depth depth) {
  if (depth == Depth::quick) return {float32};
  if (depth == Depth::standard) return {int8, uint64, bfloat16, float32, float64};
  return {builtin_dtypes.begin(), builtin_dtypes.end()};
}

}  // namespace crosscast::conformance
