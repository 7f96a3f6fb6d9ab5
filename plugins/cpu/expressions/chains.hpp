// Steps that follow one another, as instructions for simd/chain.hpp.
#pragma once

#include <cstddef>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "simd/chain.hpp"

namespace crosscast::cpu {

struct BlockedProgram;
struct Program;

/// Sets Step::instruction for the steps that a chain can run. It does not depend on the machine.
void find_instructions(const xc_graph& graph, Program& program);

/// What a block runs in one go: some steps as a chain, or one step that is no instruction.
struct StepGroup {
  std::size_t first_step;  ///< The two are places in BlockedProgram::repeated.
  std::size_t step_count;
  /// Place k is that of step k's values. That of its current turn comes as many places later as
  /// there are steps.
  std::vector<Instruction> instructions;
};

/// A chain asks for its operands' memory itself, so those are taken out of `blocked.prefetched`.
std::vector<StepGroup> group_steps(BlockedProgram& blocked);

}  // namespace crosscast::cpu
