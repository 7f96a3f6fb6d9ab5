// The rules of docs/quantization.md, one element at a time. Requires the default floating-point
// environment.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "column.hpp"

namespace crosscast::conformance {

struct SchemeModel {
  std::string name;
  DType code;
  DType scale;
  std::int64_t block_rows;  ///< Zero for all of them.
  std::int64_t block_columns;
  float divisor;
};

std::vector<SchemeModel> scheme_models();

struct QuantizedModel {
  Column codes;
  Column scales;
  float tensor_scale = 1;
  Column decoded;  ///< As float32.
};

/// The values are finite, and have the shape [planes, rows, columns].
QuantizedModel reference_quantize(const SchemeModel& scheme, DType dtype, const Column& values,
                                  const Dims& shape, bool searches);

}  // namespace crosscast::conformance
