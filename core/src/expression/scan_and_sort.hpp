// Scans and sorts of contiguous, aligned arrays that are not empty. See xc_scan and xc_sort.
#pragma once

#include <span>

#include "expression/graph_runner.hpp"

namespace crosscast::detail {

/// `initial` is null for an inclusive scan, and else one element in host memory.
void run_scan(const Array& source, const Array& destination, const Combiner& combiner,
              const void* initial);

/// A comparator, or else one of the two directions of the default order.
struct SortOrder {
  const FunctionState* less = nullptr;
  bool is_descending = false;
};

/// Each list has the keys, and then the values if there are any.
void run_sort(std::span<const Array> inputs, std::span<const Array> outputs,
              const SortOrder& order);

}  // namespace crosscast::detail
