/// @file
/// The rows of operation_rows.hpp as constants, and the facts that follow from them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "crosscast/abi_expressions.h"
#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/operation_rows.hpp"

namespace crosscast::sdk {

/// Some of the built-in dtypes.
struct TypeSet {
  std::uint32_t bits;  ///< One for each dtype, at its number.

  /// Whether the dtype is one of them.
  constexpr bool contains(xc_dtype dtype) const {
    return dtype <= formats.size() && (bits >> dtype & 1) != 0;
  }
  /// Those that are in either.
  friend constexpr TypeSet operator|(TypeSet a, TypeSet b) { return {a.bits | b.bits}; }
  /// Whether they have the same members.
  friend constexpr bool operator==(TypeSet, TypeSet) = default;
};

namespace type_sets {
/// Just the given dtypes.
template <xc_dtype... Ids>
inline constexpr TypeSet of{((1U << Ids) | ...)};

inline constexpr TypeSet bool_ = of<XC_BOOL>;       ///< Only that dtype.
inline constexpr TypeSet int8 = of<XC_INT8>;        ///< Only that dtype.
inline constexpr TypeSet int16 = of<XC_INT16>;      ///< Only that dtype.
inline constexpr TypeSet int32 = of<XC_INT32>;      ///< Only that dtype.
inline constexpr TypeSet int64 = of<XC_INT64>;      ///< Only that dtype.
inline constexpr TypeSet uint8 = of<XC_UINT8>;      ///< Only that dtype.
inline constexpr TypeSet uint16 = of<XC_UINT16>;    ///< Only that dtype.
inline constexpr TypeSet uint32 = of<XC_UINT32>;    ///< Only that dtype.
inline constexpr TypeSet uint64 = of<XC_UINT64>;    ///< Only that dtype.
inline constexpr TypeSet float32 = of<XC_FLOAT32>;  ///< Only that dtype.
inline constexpr TypeSet float64 = of<XC_FLOAT64>;  ///< Only that dtype.

#define CROSSCAST_SET(name, members) inline constexpr TypeSet name = members;
CROSSCAST_TYPE_SETS(CROSSCAST_SET)
#undef CROSSCAST_SET

}  // namespace type_sets

/// One row of the table.
struct Operation {
  std::string_view name;        ///< It ends in a NUL.
  std::string_view group;       ///< Its section in docs/builtins.md, or "operators".
  TypeSet types;                ///< What T may be.
  std::string_view results;     ///< A letter for each result, as operation_rows.hpp explains.
  std::string_view parameters;  ///< A letter for each parameter.
  int ulps;  ///< The bound on its error: 0 if it is exact, and -1 if it has none in ULPs.

  /// Whether a parameter has that letter.
  constexpr bool takes(char letter) const {
    return parameters.find(letter) != std::string_view::npos;
  }
  /// Whether it takes a pointer.
  constexpr bool is_atomic() const { return takes('P'); }
  /// Whether it may be an XC_NODE_APPLY.
  constexpr bool is_lanewise() const { return !is_atomic() && !takes('V'); }
};

#define CROSSCAST_ROW(name, group, types, results, parameters, ulps) \
  Operation{#name, #group, type_sets::types, results, parameters, ulps},
/// The functions of docs/builtins.md.
inline constexpr std::array builtins{CROSSCAST_BUILTINS(CROSSCAST_ROW)};
/// What the operators of expressions are made of.
inline constexpr std::array operators{CROSSCAST_OPERATORS(CROSSCAST_ROW)};
#undef CROSSCAST_ROW

/// Null if there is no such built-in or operator.
constexpr const Operation* find_operation(std::string_view name) {
  for (const Operation& operation : operators) {
    if (operation.name == name) return &operation;
  }
  for (const Operation& operation : builtins) {
    if (operation.name == name) return &operation;
  }
  return nullptr;
}

namespace detail {

/// Whether dialect/elementary.inc defines the built-in for float32.
constexpr bool is_reproducible(std::string_view name) {
#define CROSSCAST_IS(each) name == #each ||
  return CROSSCAST_DETAIL_REPRODUCIBLE(CROSSCAST_IS) false;  // NOLINT(readability-simplify-*)
#undef CROSSCAST_IS
}

}  // namespace detail

/// The dtype of a letter's lanes, when T is `element`.
constexpr xc_dtype dtype_of_letter(char letter, xc_dtype element) {
  const Format& format = format_of(element);
  if (letter == 'b') return XC_BOOL;
  if (letter == 'i') return XC_INT32;
  if (letter == 'W') return integer_dtype(2 * format.size(), format.is_signed());
  if (letter == 'U' || letter == 'M' || letter == 'I') {
    return integer_dtype(format.size(), /*is_signed=*/letter == 'I');
  }
  return element;
}

/// What function bodies call a dtype: "uchar", "float4", or "void" for zero. Empty for the floats
/// narrower than float32.
inline std::string dialect_name(xc_dtype dtype) {
  if (dtype == 0) return "void";
  const std::string lane(format_of(XC_LANE_DTYPE(dtype)).foreign.dialect);
  return XC_LANE_COUNT(dtype) == 1 || lane.empty() ? lane
                                                   : lane + std::to_string(XC_LANE_COUNT(dtype));
}

}  // namespace crosscast::sdk
