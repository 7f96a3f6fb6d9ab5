// What every algorithm asks of its operands.
#pragma once

#include <string>
#include <string_view>

#include "crosscast/combination.hpp"
#include "expression/graph_runner.hpp"
#include "expression/views.hpp"
#include "values/refusal.hpp"

namespace crosscast::detail {

void require_one_axis(const Expression& values, std::string_view action);
/// For values whose shape does not suit their keys.
[[noreturn]] void refuse_values(std::string_view action, const Expression& keys, const Dims& shape);
/// Refuses a short vector.
void require_scalars(DType dtype, std::string_view action, std::string_view advice);

/// The T of `T f(T, T)`, or of `bool f(T, T)` if it compares.
DType operand_dtype(const Function& function, std::string_view action, bool compares = false);

/// The values as a contiguous, aligned array of `dtype`: their own, if they are one already.
Array dense_array(const Expression& values, DType dtype);
/// Whether the array is the very memory of the values, and so must not be written.
bool is_borrowed(const Array& array, const Expression& values);
/// The array itself, if it is contiguous and has that dtype.
Array in_dtype(const Array& array, DType dtype);
/// That of its array if it is just one, since only an array can have a plugin's dtype.
DType stored_dtype(const Expression& values);
/// A copy if the values are an array, and else an assignment.
void write(const Array& destination, const Expression& values);

DeviceState& device_state_of(const Array& array);
/// Empty for null.
std::string name_of(const FunctionState* function);

/// How two values make one, as a plugin is asked to do it.
struct Combiner {
  /// For values of the dtype `own`. A sum or a product of integers is in 64 bits if it `widens`.
  Combiner(const Combination& combine, DType own, bool widens, std::string_view action);
  Combiner(xc_combiner combiner, DType computed)
      : kind(combiner), dtype(computed), result(computed) {}

  xc_combiner kind;
  const FunctionState* function = nullptr;  ///< The Combination keeps it alive.
  DType dtype;                              ///< What is combined.
  DType result;                             ///< What a reduction gives.
};

/// Two values combined, lazily. Requires values of the combiner's dtype.
Expression combined(const Combination& combine, const Expression& a, const Expression& b);

/// The lines of an array along one axis, as the rows of a contiguous buffer.
class Lines {
 public:
  Lines(const Dims& shape, std::size_t axis);

  /// Of the buffer.
  const Dims& shape() const { return shape_; }
  std::int64_t length() const { return shape_[shape_.size() - 1]; }
  /// A view of such a buffer, with the axes in their first order.
  Array restored(const Array& buffer) const { return buffer.permute(order_); }
  /// As `dense_array`.
  Array buffer_of(const Expression& values, DType dtype) const;

 private:
  Dims shape_;
  Dims order_;
};

}  // namespace crosscast::detail
