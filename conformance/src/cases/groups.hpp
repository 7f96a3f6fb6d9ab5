// The groups of cases. Each function appends the cases of one file in this folder.
#pragma once

#include <vector>

#include "case.hpp"
#include "crosscast/detail/registrations.hpp"

namespace crosscast::conformance {

void add_known_cases(Cases& cases);
void add_value_cases(Cases& cases, Depth depth);
void add_environment_cases(Cases& cases, Depth depth);
void add_layout_cases(Cases& cases, Depth depth);
void add_fill_cases(Cases& cases);
void add_large_cases(Cases& cases);
void add_stream_cases(Cases& cases);
void add_expression_cases(Cases& cases);
void add_function_cases(Cases& cases);
void add_reduction_cases(Cases& cases, Depth depth);
void add_scan_cases(Cases& cases, Depth depth);
void add_sort_cases(Cases& cases, Depth depth);
void add_axis_reduction_cases(Cases& cases, Depth depth);
void add_line_cases(Cases& cases, Depth depth);
void add_by_key_cases(Cases& cases, Depth depth);
void add_indexing_cases(Cases& cases, Depth depth);
void add_counting_cases(Cases& cases, Depth depth);
void add_sequence_cases(Cases& cases, Depth depth);
void add_quantization_cases(Cases& cases, Depth depth);
void add_builtin_cases(Cases& cases, Depth depth);
void add_huge_cases(Cases& cases);
void add_dtype_cases(Cases& cases, const detail::Registrations& registrations);
void add_entry_cases(Cases& cases, const detail::Registrations& registrations);

/// The casts whose values are checked at a depth, with those of one pair of dtypes together.
std::vector<Cast> value_casts(Depth depth);

}  // namespace crosscast::conformance
