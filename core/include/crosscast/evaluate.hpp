/// @file
/// Running expressions. All of these finish before they return, and behave as if every input had
/// been read first. They throw ConversionError for the first element at which a conversion fails;
/// the destinations' elements are then unspecified, unless they overlap an input.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/expression.hpp"

namespace crosscast {

namespace detail {
class Evaluation;
}

/// An array, and what it is to hold: a value that is broadcast to its shape and converted in
/// `mode`.
struct Output {
  Array destination;          ///< It must be writable.
  Expression value;           ///< It may read the destination.
  Mode mode = Mode::checked;  ///< What becomes of a value that does not fit.
};

/// Computes several arrays of one shape in one pass. Array::assign is this with one.
CROSSCAST_API void assign(const std::vector<Output>& outputs);

/// Into a new, contiguous array on the operands' device, with the expression's dtype or another.
CROSSCAST_API Array evaluate(const Expression& value, std::optional<DType> dtype = std::nullopt,
                             Mode mode = Mode::checked);

/// Computes each element and keeps none: for a user function that writes through a pointer.
CROSSCAST_API void for_each(const Expression& call);

/// An assignment that has been validated, to inspect or to run many times.
class CROSSCAST_API ExpressionPlan {
 public:
  /// Throws what `assign` would, other than ConversionError and a compiler's error. It reads and
  /// writes no element.
  explicit ExpressionPlan(const std::vector<Output>& outputs);

  /// Computes from what the operands hold now. The plan keeps what its first run works out, and any
  /// temporary arrays, so later runs only compute.
  void run() const;

  /// Whether the device cannot run it, so that the operands go to the CPU and back in chunks.
  bool is_staged() const;
  /// What runs: a device kernel's source, or a listing of the CPU's loops.
  std::string source() const;

 private:
  friend struct detail::Access;
  detail::Handle<const detail::Evaluation> state_;
};

/// Where it runs, whether it is staged, and what it reads and writes.
CROSSCAST_API std::string to_string(const ExpressionPlan& plan);
/// Prints what `to_string` gives.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, const ExpressionPlan& plan);

}  // namespace crosscast
