#pragma once

#include <memory>

#include "algorithms/combiner.hpp"
#include "crosscast/abi_algorithms.h"
#include "crosscast/sdk/plugin.hpp"
#include "expressions/blocked_program.hpp"
#include "expressions/recent_programs.hpp"
#include "functions/compiler.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// The plugin's xc_expressions and xc_algorithms.
class ExpressionExtension {
 public:
  ExpressionExtension(const sdk::Host& host, const Resources& resources);

  const xc_expressions& table() const { return table_; }
  const xc_algorithms& algorithms() const { return algorithms_; }

 private:
  template <auto Method, class Request>
  static xc_status call(void* context, const Request* request, xc_sink* sink);

  xc_status evaluate(const xc_graph& graph);
  void describe(const xc_graph& graph, xc_sink& text) const;
  xc_status reduce(const xc_reduction& reduction);
  void scan(const xc_scan& scan);
  void sort(const xc_sort& sort);
  void sort_descending(const xc_sort& sort);

  xc_status reduce_along(const xc_axis_reduction& reduction);
  xc_status scatter(const xc_scatter& scatter);
  void scan_segments(const xc_segments& segments);
  xc_status find_extremes(const xc_axis_reduction& reduction);
  xc_status sum_squared_deviations(const xc_axis_reduction& reduction);
  void reduce_segments(const xc_segments& segments);
  xc_status select(const xc_selection& selection);
  void sort_rows(const xc_row_sort& sort);

  BlockedProgram prepare(const xc_axis_reduction& reduction) const;
  std::unique_ptr<PacedLoop> loop_or_null(const xc_function* function);
  Combiner combiner_for(std::uint64_t kind, xc_dtype dtype, const xc_function* function);

  const Resources& resources_;
  FunctionCompiler compiler_;
  RecentPrograms recent_;
  Program::FindFunction find_function_;
  xc_expressions table_;
  xc_algorithms algorithms_;
};

}  // namespace crosscast::cpu
