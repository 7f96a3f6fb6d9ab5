#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "blocks.hpp"
#include "expressions/chains.hpp"
#include "expressions/program.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// Where a step puts its values.
enum class Placement {
  /// A store finds that they are in its output already.
  nowhere,
  /// Its register. A load gathers into it, and a store scatters from its argument's.
  scratch,
  /// Its operand's memory, in which every block is one aligned run.
  operand,
  /// Its operand's memory, past the caches.
  stream
};

/// How an algorithm reads the blocks of a graph that stores nothing.
struct Reading {
  std::vector<std::int64_t> nodes = {};      ///< Those whose values it takes.
  const std::int64_t* grouped_by = nullptr;  ///< See BlockSize.
  /// Whether blocks, and the positions in each, must come in row-major order.
  bool is_in_order = false;
  std::int64_t area = 0;  ///< Of a block, if it is not to follow from the graph.
  /// Whether it reads several parts of a block at once, which pays if they are far apart.
  bool likes_large_blocks = false;
};

/// A program fitted to a layout: what all the threads of an evaluation share, and a plan keeps.
///
/// The blocks of a graph that stores nothing depend on the graph and its strides alone, and not on
/// the machine, the threads or an address. Reductions rely on that.
struct BlockedProgram {
  BlockedProgram(const xc_graph& source, const Resources& shared,
                 const Program::FindFunction& find_function, const Reading& reading = {});

  /// Resources::parallel_for, for `size` parts that make up the whole layout.
  template <class Body>
  void parallel_for(std::int64_t size, const Body& body) const {
    const bool calls_functions =
        std::ranges::count(program.steps, Step::Kind::call, &Step::kind) != 0;
    resources.parallel_for(size, cost, body, /*may_be_uneven=*/calls_functions);
  }

  const xc_graph& graph;
  const Resources& resources;
  Program program;
  std::int64_t cost;
  Stores stores;
  BlockSize block_size;
  Blocks blocks;
  std::vector<Placement> placements;  ///< For each step.
  /// Those whose next block lies right after this one, and is worth asking for early.
  std::vector<const xc_operand*> prefetched;
  std::vector<std::size_t> repeated;  ///< The steps that take work in each block.
  std::vector<StepGroup> step_groups;
  ChainKernel chain;
};

}  // namespace crosscast::cpu
