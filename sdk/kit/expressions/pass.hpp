#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/kit/driver.hpp"
#include "kit/expressions/source.hpp"
#include "kit/signature.hpp"

namespace crosscast::kit {

/// How a grid goes over a graph's positions: the host's half of kernels/pass.cl. It touches no
/// device, and fails with XC_DECLINED for a graph that the target cannot run.
class Pass {
 public:
  /// With a reduction, whose graph this must be, the pass is for xc_reduce.
  Pass(const Target& target, const xc_graph& graph, bool addressed,
       const xc_reduction* reduction = nullptr);

  /// The kernel xc_evaluate or xc_reduce.
  std::string source() const;
  /// The kernel xc_search.
  std::string search_source() const;
  /// Passes with equal signatures have the same sources.
  Signature signature() const;

  bool can_fail() const;
  std::int64_t groups() const;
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
  std::int64_t choose_steps() const;
  void check_pointers() const;

  std::string source_around(std::string_view file, const xc_reduction* reduction) const;
  void declare_operands(Source& source) const;
  std::vector<std::int64_t> parameters(std::int64_t stage) const;

  const Target& target_;
  const xc_graph& graph_;
  bool addressed_;
  const xc_reduction* reduction_;

  std::vector<std::int64_t> extents_;  ///< Innermost first, and at least one.
  int group_size_;
  int unit_;  ///< The most positions of a row that a work item takes at once.
  std::int64_t unit_count_;
  std::int64_t steps_;  ///< The units that a work item takes.
};

}  // namespace crosscast::kit
