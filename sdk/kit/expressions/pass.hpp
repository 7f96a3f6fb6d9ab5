#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "crosscast/abi_algorithms.h"
#include "crosscast/kit/driver.hpp"
#include "kit/expressions/source.hpp"
#include "kit/signature.hpp"

namespace crosscast::kit {

/// What a pass does with the values that it computes.
struct Purpose {
  enum class Kind { evaluate, reduce, reduce_along, scatter };

  Kind kind = Kind::evaluate;
  xc_combiner combiner = 0;
  const xc_function* function = nullptr;
  std::int64_t value_node = -1;
  std::int64_t place_node = -1;  ///< Of a scatter, as is the next.
  std::int64_t place_count = 0;

  static Purpose of(const xc_reduction& reduction) {
    return {Kind::reduce, static_cast<xc_combiner>(reduction.combiner), reduction.function,
            reduction.graph->node_count - 1};
  }
};

/// How a grid goes over a graph's positions: the host's half of kernels/pass.cl. It touches no
/// device, and fails with XC_DECLINED for a graph that the target cannot run.
class Pass {
 public:
  /// For the last two kinds, the graph's last operand is the destination. To reduce along axes, the
  /// reduced ones must be all the innermost, or all the outermost.
  Pass(const Target& target, const xc_graph& graph, bool addressed, const Purpose& purpose = {});

  const char* kernel() const;
  std::string source() const;
  /// The kernel xc_search.
  std::string search_source() const;
  /// Passes with equal signatures have the same sources.
  Signature signature() const;

  bool can_fail() const;
  std::int64_t groups() const;
  /// Into how many parts xc_reduce_along cuts each result, and the bytes between those.
  std::int64_t parts() const { return parts_; }
  void set_part_stride(std::int64_t stride) { part_stride_ = stride; }
  /// `output` holds a value for each group of xc_reduce, and `stage` is for xc_search.
  void launch(Queue& queue, const Program& program, const char* kernel, void* report,
              void* output = nullptr, std::int64_t stage = 0) const;

  const xc_graph& graph() const { return graph_; }

 private:
  std::span<const xc_node* const> nodes() const;
  std::span<const xc_operand* const> operands() const;
  /// The operand's stride on the innermost axis.
  std::int64_t step_of(const xc_operand& operand) const;
  bool is_aligned(const xc_operand& operand, std::int64_t size) const;
  /// How the operand of a load, an index or a store moves along a row, as pass.cl names it.
  const char* form_of(const xc_node& node) const;
  bool needs_64_bits() const;
  int lanes() const;
  /// Whether the innermost axis is reduced.
  bool folds_rows() const;
  /// The counters that each group of a scatter keeps, or zero.
  int bins() const;
  std::int64_t choose_steps() const;
  void cut_runs();
  void check_pointers() const;

  std::string source_around(std::string_view file, const Purpose& purpose) const;
  void declare_operands(Source& source) const;
  std::vector<std::int64_t> parameters(std::int64_t stage) const;

  const Target& target_;
  const xc_graph& graph_;
  bool addressed_;
  Purpose purpose_;

  std::vector<std::int64_t> extents_;  ///< Innermost first, and at least one.
  int group_size_;
  int unit_;  ///< The most positions of a row that a work item takes at once.
  std::int64_t unit_count_;
  std::int64_t steps_;  ///< The units that a work item takes, or a task of xc_reduce_along.

  // See kernels/reduce_along.cl.
  std::int64_t runs_ = 0;
  std::int64_t parts_ = 1;
  std::int64_t part_stride_ = 0;
  std::int64_t tasks_per_item_ = 1;
};

}  // namespace crosscast::kit
