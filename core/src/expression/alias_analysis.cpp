#include "expression/alias_analysis.hpp"

#include "array/overlap.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

Overlap overlap_between(const Operand& a, const Operand& b) {
  if (&a == &b || !a.array || !b.array) return Overlap::none;
  return overlap_of_elements(state_of(*a.array), state_of(*b.array));
}

}  // namespace

AliasAnalysis::AliasAnalysis(const Graph& graph) : is_in_place_(graph.operands.size()) {
  std::vector<const ArrayState*> arrays;
  arrays.reserve(graph.operands.size());
  for (const Operand& operand : graph.operands) {
    arrays.push_back(operand.array ? &state_of(*operand.array) : nullptr);
    takes_temporary_.push_back(operand.array && !operand.array->dtype().lane_dtype().is_builtin());
  }
  for (const std::vector<std::size_t>& group : overlap_groups(arrays)) {
    protect_from_pointers(graph.operands, group);
    protect_from_stores(graph.operands, group);
  }

  // A failure must leave an input as it was. A pass of checks sees to that, unless running the
  // graph twice would show.
  if (!graph.can_fail()) return;
  const bool can_run_twice = !graph.has_side_effects();
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (!is_in_place_[k] || takes_temporary_[k]) continue;
    checks_first_ = can_run_twice;
    takes_temporary_[k] = !can_run_twice;
  }
}

void AliasAnalysis::protect_from_pointers(std::span<const Operand> operands,
                                          std::span<const std::size_t> group) {
  for (const std::size_t written : group) {
    if (operands[written].role != Role::written_whole) continue;
    for (const std::size_t other : group) {
      if (overlap_between(operands[written], operands[other]) == Overlap::none) continue;
      if (operands[other].role != Role::loaded) {
        throw Error(ErrorCode::invalid_argument,
                    "an array that a function writes through a pointer overlaps a destination, or "
                    "another pointer's array");
      }
      takes_temporary_[other] = true;
    }
  }
}

void AliasAnalysis::protect_from_stores(std::span<const Operand> operands,
                                        std::span<const std::size_t> group) {
  for (const std::size_t output : group) {
    if (operands[output].role != Role::stored) continue;
    for (const std::size_t earlier : group) {
      if (earlier == output || takes_temporary_[output]) break;
      const Overlap overlap = overlap_between(operands[earlier], operands[output]);
      if (overlap == Overlap::identical && operands[earlier].role == Role::loaded) {
        is_in_place_[output] = true;
      } else if (overlap != Overlap::none) {
        takes_temporary_[output] = true;
      }
    }
  }
}

}  // namespace crosscast::detail
