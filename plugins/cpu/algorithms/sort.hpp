#pragma once

#include "crosscast/abi_algorithms.h"
#include "resources.hpp"

namespace crosscast::cpu {

/// `less` is the loop of the job's comparator, or null if it has none.
void sort(const Resources& resources, const xc_sort& job, xc_host_loop less);
/// See xc_expressions::sort_descending.
void sort_descending(const Resources& resources, const xc_sort& job);

/// See xc_row_sort.
void sort_rows(const Resources& resources, const xc_row_sort& job);

}  // namespace crosscast::cpu
