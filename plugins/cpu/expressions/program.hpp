#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "converter.hpp"
#include "crosscast/abi_expressions.h"
#include "elements.hpp"
#include "functions/paced_loop.hpp"
#include "simd/chain.hpp"
#include "simd/lookups.hpp"

namespace crosscast::cpu {

/// One loop over a block of positions. Other steps know its values by its number.
struct Step {
  enum class Kind {
    scalar,
    pointer,
    load,
    index,
    broadcast,  ///< Repeats a single value, or that of each row, for every position.
    cast,
    subscript,
    gather,
    loop,  ///< A built-in or an operator.
    call,  ///< A user function.
    pack,
    lane,
    store
  };
  enum class Schedule {
    single,     ///< Its value does not vary, so it computes one, ahead of the first block.
    resident,   ///< It fills a register that it keeps, ahead of the first block.
    each_block  ///< Its register is another step's once its values have been used.
  };

  Kind kind;
  Schedule schedule;
  std::int64_t node;
  std::int64_t size;  ///< Of one value.
  std::vector<std::size_t> arguments = {};
  /// What it reads or stores to. For a step that computes: an output that takes its values and is
  /// no input, so that the step could write straight there; or null.
  const xc_operand* operand = nullptr;
  /// Whether its value is the same along a row, so that a block has one for each row.
  bool is_per_row = false;
  /// Whether a load's or a store's elements are also the other's.
  bool is_in_place = false;
  bool is_stored = false;
  std::int64_t uses = 0;
  /// Of a single value among the others, in bytes; else of its register, in bytes per position.
  std::int64_t offset = 0;

  /// Set if a chain runs it. Its own loop then takes only what is left after the whole turns.
  std::optional<Instruction::Code> instruction = std::nullopt;
  xc_host_loop loop = nullptr;  ///< Of a built-in, an operator or a gather.
  SubscriptLoop subscript = nullptr;
  std::unique_ptr<PacedLoop> function = nullptr;
  std::optional<Converter> converter = {};
  Mover mover = {};
};

/// A graph as a list of steps, in which every store comes after every load. It depends on the
/// layout's extents and strides, and on no address.
struct Program {
  using FindFunction = std::function<std::unique_ptr<PacedLoop>(const xc_function&)>;

  /// Takes time in proportion to the graph's size. Throws XC_DECLINED for what it cannot run.
  /// `result_nodes` are those whose values are to be read after each block.
  Program(const xc_graph& graph, std::int64_t target, const FindFunction& find_function,
          std::span<const std::int64_t> result_nodes);

  std::vector<Step> steps;
  std::vector<std::size_t> results;  ///< The step of each result node.
  /// Whether each block must lie within one row. That suits long rows along or across which
  /// something is broadcast, since it is then read where it lies.
  bool takes_single_rows;
  std::int64_t register_bytes = 0;  ///< Per position.
  std::int64_t single_bytes = 0;
  std::size_t most_arguments = 0;
};

}  // namespace crosscast::cpu
