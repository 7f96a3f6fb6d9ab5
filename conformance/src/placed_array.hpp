// Arrays of known numbers in any layout, and checks of the numbers that algorithms give.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "case.hpp"
#include "column.hpp"
#include "operand.hpp"

namespace crosscast::conformance {

/// In row-major order.
using Numbers = std::vector<Real>;
/// Gives one number after another.
using Draw = std::function<Real()>;

/// Both ends are included.
inline Draw whole_numbers(Random& random, std::int64_t low, std::int64_t high) {
  return [&random, low, high] { return static_cast<Real>(random.between(low, high)); };
}

SlicedLayout row_major(const Dims& shape);

/// A view on the device under test, in a buffer of noise with guard bytes at both ends.
class PlacedArray {
 public:
  PlacedArray(Context& context, const OperandModel& model, const Draw& draw);

  const OperandModel& model() const { return model_; }
  const Array& array() const { return array_; }
  /// What it held at the start.
  const Numbers& numbers() const { return numbers_; }

  /// Throws Failure unless it holds those numbers now, and every other byte is as it was.
  void expect_holds(const Numbers& expected, const std::string& subject) const;

 private:
  Image filled(Random& random, const Draw& draw);

  OperandModel model_;
  Numbers numbers_;
  Buffer buffer_;
  Array array_;
};

struct ExpectedArray {
  DType dtype;
  Dims shape;
  Numbers numbers = {};
  /// As a part of each number's magnitude, or of 1 if that is more.
  Real tolerance = 0;
};

/// Throws Failure unless they agree, where one NaN is as good as another.
void expect_numbers(const Array& actual, const ExpectedArray& expected, const std::string& subject);

}  // namespace crosscast::conformance
