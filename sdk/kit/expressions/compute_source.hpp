#pragma once

#include "crosscast/abi_expressions.h"
#include "kit/expressions/source.hpp"

namespace crosscast::kit {

/// Defines xc_compute, which kernels/pass.cl declares: a graph's arithmetic at one position, with a
/// variable for each node. With `gives_value`, it also gives the last node's value.
void write_compute(Source& source, const xc_graph& graph, bool gives_value);

/// Whether a node is a store of a cast to a float that is narrower than float32.
bool stores_narrowed(const xc_graph& graph, const xc_node& node);

/// Whether a node is a cast that can refuse a value.
bool can_fail(const xc_graph& graph, const xc_node& node);

}  // namespace crosscast::kit
