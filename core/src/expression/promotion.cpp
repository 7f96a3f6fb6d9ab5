#include "expression/promotion.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "expression/value.hpp"
#include "values/complex.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

DType promote_integers(DType a, DType b) {
  if (a.kind() == b.kind()) return a.bits() > b.bits() ? a : b;
  if (a.kind() == DTypeKind::unsigned_integer) std::swap(a, b);
  if (b == uint64) return float64;
  const int bits = std::max(a.bits(), 2 * b.bits());
  return bits < 8 ? int4 : DType(sdk::integer_dtype(bits / 8, /*is_signed=*/true));
}

DType promote(DType a, DType b) {
  if (a == b || b == bool_) return a;
  if (a == bool_) return b;
  if (!is_float(a) && !is_float(b)) return promote_integers(a, b);
  if (!is_float(a)) std::swap(a, b);
  if (!is_float(b) && b.size() == 1) return a;
  const bool needs_double = is_float(b) ? b == float64 : b.size() > 2;
  return a == float64 || needs_double ? float64 : float32;
}

/// The other built-ins, such as `clz` and `add_sat`, would show the width of the byte.
bool keeps_narrow_integers(const sdk::Operation& operation) {
  const std::string_view name = operation.name;
  return operation.group == "operators" || name == "min" || name == "max" || name == "clamp";
}

}  // namespace

void require_real(DType dtype) {
  if (!is_complex(dtype)) return;
  throw Worded<>(ErrorCode::invalid_argument,
                 "cannot compute with " + std::string(dtype.name()) +
                     ", which is only copied, converted and stored; work on its parts, " +
                     Wording("real() and imag()", ".real and .imag"));
}

DType common_dtype(std::span<const Expression> values) {
  DType strong = bool_;
  DType weak = bool_;  // What the literals would be by themselves.
  for (const Expression& expression : values) {
    const Value& value = value_of(expression);
    const DType dtype = value.lane_dtype();
    require_real(dtype);
    if (!value.is_weak) {
      strong = promote(strong, dtype);
    } else if (is_float(dtype)) {
      weak = float64;
    } else if (weak == bool_ || weak == int64) {
      weak = value.cast_literal(int64, XC_MODE_CHECKED).fits ? int64 : uint64;
    }
  }
  const bool is_of_higher_kind = strong == bool_ || (weak == float64 && !is_float(strong));
  return is_of_higher_kind ? weak : strong;
}

DType dtype_for(const sdk::Operation& operation, DType dtype) {
  const sdk::TypeSet types = operation.types;
  if (types.contains(computed_as(dtype).id())) {
    return is_narrow_integer(dtype) && !keeps_narrow_integers(operation) ? computed_as(dtype)
                                                                         : dtype;
  }

  if (types.contains(XC_FLOAT32) && !types.contains(XC_INT32)) {
    const DType real = promote(dtype, float16);
    if (types.contains(computed_as(real).id())) return real;
  } else if (!is_float(dtype)) {
    // The narrowest that holds every value; or, if there is no choice, every bit.
    const bool has_choice = !std::has_single_bit(types.bits);
    for (const DType wider : {int8, uint8, int16, uint16, int32, uint32, int64, uint64}) {
      if (!types.contains(wider.id()) || wider.size() < dtype.size()) continue;
      if (!has_choice || promote(dtype, wider) == wider) return wider;
    }
  }

  std::vector<std::string> taken;
  for (const DType other : builtin_dtypes) {
    if (types.contains(other.id())) taken.emplace_back(other.name());
  }
  throw Error(ErrorCode::invalid_argument, std::string(operation.name) + " does not take " +
                                               std::string(dtype.name()) + "; it takes " +
                                               join(taken));
}

}  // namespace crosscast::detail
