// The values that built-ins are tried on. All the built-ins of one element type share them, so that
// many fit in one kernel.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "column.hpp"
#include "crosscast/conformance/depth.hpp"
#include "crosscast/sdk/operation_table.hpp"

namespace crosscast::conformance {

/// The columns' letters, in the sense of the table, and their names in a function's body.
inline constexpr std::string_view argument_letters = "TTTiUIb";
inline constexpr std::string_view argument_names = "xyznusc";

/// All of one length.
using Arguments = std::array<Column, argument_letters.size()>;

/// Which column an operation's parameter takes.
int column_of(const sdk::Operation& operation, int parameter);

inline DType dtype_of_letter(char letter, DType element) {
  return DType(sdk::dtype_of_letter(letter, element.id()));
}

/// Every pair of special values, and of 8-bit ones; and random values from every binade and from
/// around each point where some function overflows, vanishes or changes its method. The length is a
/// multiple of `lanes`.
Arguments make_arguments(DType element, int lanes, Depth depth, Random& random);

}  // namespace crosscast::conformance
