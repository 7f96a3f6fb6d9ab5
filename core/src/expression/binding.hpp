#pragma once

#include <span>
#include <utility>
#include <vector>

#include "copy/step.hpp"
#include "expression/graph.hpp"

namespace crosscast::detail {

/// Operands at their addresses, as one device's plugin takes them.
class Binding {
 public:
  /// The space is simplified. It has an operand for each of these, and then the misfit's index.
  /// `memory` is in the device's default container, with an entry for each operand.
  Binding(DeviceState& device, std::span<const Operand> operands, const IterationSpace& space,
          std::span<const Memory> memory);
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  ~Binding();

  DeviceState& device() const { return device_; }
  // Their functions are null if the plugin lacks them.
  const xc_expressions& plugin() const;
  const xc_algorithms& algorithms() const;
  std::int64_t size() const { return space_.size(); }

  /// Requires the same nodes on every call.
  const xc_graph* graph(std::span<const xc_node* const> nodes);
  const xc_operand& operand(std::size_t number) const { return operands_[number]; }
  /// An operand as a scan or a sort takes it.
  xc_operand without_strides(std::size_t operand) const;
  /// Lets the plugin keep what it works out for the graph, for as long as this object lives.
  void offer_memo() { graph_.memo = &memo_; }

  /// Gives what the plugin has reported since the last call.
  Misfit take_misfit() { return std::exchange(misfit_, {}); }

 private:
  DeviceState& device_;
  IterationSpace space_;
  xc_layout layout_{};
  std::vector<xc_operand> operands_;
  std::vector<const xc_operand*> operand_list_;
  Misfit misfit_;
  xc_memo memo_{.struct_size = sizeof(xc_memo)};
  xc_graph graph_{};
};

/// Calls one function of a plugin's table, or gives XC_DECLINED if the plugin lacks it.
template <class Table, class Function, class Arguments>
xc_status call_plugin(const Table& table, Function Table::* function, const Arguments& arguments,
                      xc_sink* sink) {
  if (table.*function == nullptr) return XC_DECLINED;
  return (table.*function)(table.context, &arguments, sink);
}

}  // namespace crosscast::detail
