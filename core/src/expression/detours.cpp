#include "expression/detours.hpp"

#include "array/overlap.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

Overlap overlap_between(const Operand& a, const Operand& b) {
  if (&a == &b || !a.array || !b.array) return Overlap::none;
  const ArrayState& first = state_of(*a.array);
  const ArrayState& second = state_of(*b.array);
  const Overlap overlap = overlap_of(first, second);
  return overlap == Overlap::possible && interleave(first, second) ? Overlap::none : overlap;
}

/// A contiguous array that has no memory, and is never to be given any.
Array placeholder_like(const Array& model, DType dtype) {
  auto storage = std::make_shared<Storage>(state_of(model).storage->device(),
                                           multiply(model.size(), dtype.size(), model.shape()),
                                           ElementBytes{uint8});
  return make_array(
      {std::move(storage), dtype, model.shape(), contiguous_strides(model.shape(), dtype.size())});
}

}  // namespace

Detours::Detours(const Graph& graph) : graph_(graph) {
  const std::vector<Operand>& operands = graph.operands;
  for (const Operand& operand : operands) {
    takes_temporary_.push_back(operand.array && !operand.array->dtype().lane_dtype().is_builtin());
  }
  for (const Operand& written : operands) {
    if (written.role != Role::written_whole) continue;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (overlap_between(written, operands[k]) == Overlap::none) continue;
      if (operands[k].role != Role::loaded) {
        throw Error(ErrorCode::invalid_argument,
                    "an array that a function writes through a pointer overlaps a destination, or "
                    "another pointer's array");
      }
      takes_temporary_[k] = true;
    }
  }
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (operands[k].role == Role::stored) place_output(k);
  }
}

void Detours::place_output(std::size_t output) {
  const std::vector<Operand>& operands = graph_.operands;
  bool is_in_place = false;
  for (std::size_t k = 0; k < output; ++k) {
    const Overlap overlap = overlap_between(operands[k], operands[output]);
    if (overlap == Overlap::identical && operands[k].role == Role::loaded) {
      is_in_place = true;
    } else if (overlap != Overlap::none) {
      takes_temporary_[output] = true;
    }
  }
  if (!is_in_place || takes_temporary_[output] || !graph_.can_fail()) return;
  if (graph_.has_side_effects()) {
    takes_temporary_[output] = true;
  } else {
    checks_first_ = true;
  }
}

Graph Detours::apply(Temporaries temporaries) const {
  Graph changed = graph_;
  for (const Graph::Entry& entry : graph_.entries) {
    const xc_node_kind kind = entry.node->kind;
    if ((kind != XC_NODE_LOAD && kind != XC_NODE_STORE) || !takes_temporary_[entry.number])
      continue;
    const bool is_input = kind == XC_NODE_LOAD;
    const DType dtype = (is_input ? entry : graph_.entries[entry.arguments[0]]).node->dtype;

    std::optional<Array>& array = changed.operands[entry.number].array;
    if (!array) continue;
    const Array temporary = temporaries == Temporaries::real ? empty_like(*array, dtype)
                                                             : placeholder_like(*array, dtype);
    if (is_input && temporaries == Temporaries::real) copy(*array, temporary);
    array = temporary;
  }
  return changed;
}

}  // namespace crosscast::detail
