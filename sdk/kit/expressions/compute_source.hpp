#pragma once

#include "crosscast/abi_expressions.h"
#include "kit/expressions/source.hpp"

namespace crosscast::kit {

/// Defines xc_compute, which kernels/pass.cl declares: a graph's arithmetic at one position, with a
/// variable for each node. It also gives the values of those two nodes that are not negative.
void write_compute(Source& source, const xc_graph& graph, std::int64_t value_node,
                   std::int64_t place_node);

/// Whether a node is a store of a cast to a float that is narrower than float32.
bool stores_narrowed(const xc_graph& graph, const xc_node& node);

/// Whether a node is a subscript, or a cast that can refuse a value.
bool can_fail(const xc_graph& graph, const xc_node& node);

}  // namespace crosscast::kit
