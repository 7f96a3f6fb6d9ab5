// Expressions that are made from the positions of a shape, or from other expressions' elements.
#pragma once

#include <cstddef>
#include <functional>

#include "crosscast/detail/expression_tools.hpp"
#include "expression/graph.hpp"
#include "expression/value.hpp"

namespace crosscast::detail {

/// As int64. It has the counter's shape, and can be computed on any device.
Expression count(const Device& device, Counter counter);
/// Each element's row-major position in `shape`, which it keeps when it is broadcast.
Expression positions_in(const Device& device, const Dims& shape);

/// The same values, in a domain that they broadcast to.
Expression within(const Domain& domain, const Expression& expression);

/// With `count` new axes of length one before `axis`.
Array with_new_axes(const Array& array, std::size_t axis, std::size_t count = 1);
Expression with_new_axes(const Expression& expression, std::size_t axis, std::size_t count = 1);
Expression sliced(const Expression& expression, std::size_t axis, const Slice& range);

/// The same formula of other arrays and counters, which all have `shape`.
Expression with_operands(const Expression& expression, const Dims& shape,
                         const std::function<Array(const Array&)>& replace_array,
                         const std::function<Expression(const Counter&)>& replace_counter);

/// All that computing it takes.
Graph graph_of(const Expression& expression);

/// An expression that can be computed more than once: this one, or if it calls a function that
/// writes through a pointer, its values.
Expression repeatable(const Expression& expression);

}  // namespace crosscast::detail
