#pragma once

#include "crosscast/abi_expressions.h"
#include "crosscast/sdk/plugin.hpp"
#include "expressions/blocked_program.hpp"
#include "functions/compiler.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// The plugin's xc_expressions.
class ExpressionExtension {
 public:
  ExpressionExtension(const sdk::Host& host, const Resources& resources);

  const xc_expressions& table() const { return table_; }

 private:
  template <auto Method, class... Arguments>
  static xc_status call(void* context, xc_sink* sink, Arguments&... arguments);

  xc_status evaluate(const xc_graph& graph);
  void describe(const xc_graph& graph, xc_sink& text) const;
  xc_status reduce(const xc_reduction& reduction);
  void scan(const xc_scan& scan);
  void sort(const xc_sort& sort);
  void sort_descending(const xc_sort& sort);

  BlockedProgram prepare(const xc_graph& graph);
  std::unique_ptr<PacedLoop> loop_or_null(const xc_function* function);

  const Resources& resources_;
  FunctionCompiler compiler_;
  xc_expressions table_;
};

}  // namespace crosscast::cpu
