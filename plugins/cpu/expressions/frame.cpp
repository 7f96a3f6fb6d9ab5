#include "expressions/frame.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace crosscast::cpu {
namespace {

using Kind = Step::Kind;
using Schedule = Step::Schedule;

/// Rounded up, so that every register starts a cache line.
std::int64_t register_length(const BlockedProgram& blocked) {
  return divide_up(blocked.blocks.largest().size(), cache_line) * cache_line;
}

int blocks_per_poll(const BlockedProgram& blocked) {
  constexpr std::int64_t steps_per_poll = 256;
  return static_cast<int>(divide_up(steps_per_poll, std::ssize(blocked.program.steps) + 1));
}

Stores stores_at(Placement place) {
  return place == Placement::stream ? Stores::streamed : Stores::cached;
}

Draws draws_of(const std::byte* seed, const std::byte* numbers) {
  return {.seed = *reinterpret_cast<const std::uint64_t*>(seed),
          .listed = reinterpret_cast<const std::int64_t*>(numbers)};
}

void write_indices(const AffineIndex& index, const Block& block, std::int64_t* values) {
  const std::int64_t columns = block.columns;
  for (std::int64_t row = 0; row < block.rows; ++row, values += columns) {
    std::int64_t value = index.at(row, 0);
    const std::int64_t stride = index.column_stride;
    for (std::int64_t column = 0; column < columns; ++column, value += stride) {
      values[column] = value;
    }
  }
}

}  // namespace

xc_status conclude(const xc_graph& graph, const FirstFailedCast& failure) {
  const std::optional<FailedCast>& cast = failure.get();
  if (!cast) return XC_OK;
  report(cast->misfit, *graph.misfit);
  *graph.failed_node = cast->node;
  return XC_DOES_NOT_FIT;
}

xc_status evaluate(const BlockedProgram& blocked) {
  FirstFailedCast failure;
  blocked.parallel_for(blocked.blocks.size(), [&](std::int64_t begin, std::int64_t end) {
    Frame frame(blocked, failure);
    blocked.blocks.for_each(begin, end, [&](const Block& block) { frame.run(block); });
  });
  return conclude(blocked.graph, failure);
}

Frame::Frame(const BlockedProgram& blocked, FirstFailedCast& failure)
    : blocked_(blocked),
      failure_(failure),
      poll_(blocked.resources, blocks_per_poll(blocked)),
      bytes_(blocked.resources.target, XC_UINT8, XC_UINT8, XC_MODE_UNCHECKED),
      scratch_((register_length(blocked) + longest_turn) * blocked.program.register_bytes +
                   blocked.program.single_bytes,
               1),
      values_(2 * blocked.program.steps.size()),
      arguments_(blocked.program.most_arguments) {
  const std::vector<Step>& steps = blocked.program.steps;
  const std::int64_t length = register_length(blocked);
  std::byte* turns = scratch_.data() + length * blocked.program.register_bytes;
  std::byte* singles = turns + longest_turn * blocked.program.register_bytes;
  const Block block = blocked.blocks.largest();

  for (std::size_t number = 0; number < steps.size(); ++number) {
    const Step& step = steps[number];
    const bool is_single = step.schedule == Schedule::single;
    values_[number] = is_single ? singles + step.offset : scratch_.data() + length * step.offset;
    if (step.instruction) values_[steps.size() + number] = turns + longest_turn * step.offset;
    if (step.kind != Kind::store && blocked.placements[number] != Placement::scratch)
      found_in_place_.emplace_back(&values_[number], step.operand);
  }
  compute_constants();

  for (const xc_operand* operand : blocked.prefetched) {
    const std::int64_t bytes = block.size() * element_size(operand->dtype);
    cursors_.push_back(
        {.distance = bytes,
         .lines = divide_up(
             bytes, cache_line * std::max<std::int64_t>(std::ssize(blocked.step_groups), 1))});
  }
}

Frame::~Frame() {
  if (blocked_.stores == Stores::streamed) finish_streaming();
}

void Frame::compute_constants() {
  const Block block = blocked_.blocks.largest();
  Block position = block;
  position.rows = position.columns = 1;
  constants_fit_ = true;
  const std::vector<Step>& steps = blocked_.program.steps;
  for (std::size_t number = 0; number < steps.size() && constants_fit_; ++number) {
    const Schedule schedule = steps[number].schedule;
    if (schedule != Schedule::each_block)
      constants_fit_ = execute(number, schedule == Schedule::single ? position : block);
  }
}

bool Frame::run(const Block& block) {
  poll_();
  if (failure_.found() && !failure_.could_be_at(block.lowest_index())) return false;
  for (std::size_t k = 0; k < cursors_.size(); ++k) {
    cursors_[k].next =
        block.grid<const std::byte>(*blocked_.prefetched[k]).first + cursors_[k].distance;
  }
  for (const auto& [values, operand] : found_in_place_)
    *values = block.grid<std::byte>(*operand).first;
  const auto fits = [&](const StepGroup& group) { return run_group(group, block); };
  if (constants_fit_ && std::ranges::all_of(blocked_.step_groups, fits)) return true;
  find_failure(block);
  return false;
}

bool Frame::run_group(const StepGroup& group, const Block& block) {
  look_ahead();
  const auto numbers = std::span(blocked_.repeated).subspan(group.first_step, group.step_count);
  if (!blocked_.program.steps[numbers[0]].instruction) return execute(numbers[0], block);
  const std::int64_t chained = block.size() & -blocked_.chain.turn;
  return blocked_.chain.run(group.instructions, values_.data(), chained) &&
         (chained == block.size() || std::ranges::all_of(numbers, [&](std::size_t number) {
            return compute(number, chained, block.size() - chained);
          }));
}

/// Asks for one group's share of the next block.
void Frame::look_ahead() {
  for (PrefetchCursor& cursor : cursors_) {
    const std::byte* next = cursor.next;
    for (cursor.next += cursor.lines * cache_line; next != cursor.next; next += cache_line) {
      __builtin_prefetch(next);
    }
  }
}

/// Runs the block again, one position at a time. Its inputs are intact, since it stopped ahead of
/// its stores. No step ever sees the result of a cast that failed, which could be a wild subscript.
void Frame::find_failure(const Block& block) {
  const std::vector<Step>& steps = blocked_.program.steps;
  block.search([&](std::int64_t row, std::int64_t column, std::int64_t index) {
    if (!failure_.could_be_at(index)) return false;
    Tile tile;
    tile.rank = block.tile->rank;
    std::copy_n(block.tile->corner.begin(), tile.rank, tile.corner.begin());
    tile.corner[tile.rank - 1] += column;
    if (block.row_axis >= 0) tile.corner[block.row_axis] += row;
    const Block position{block.layout, &tile, block.row_axis, 1, 1};

    for (std::size_t k = 0; k < steps.size() && steps[k].kind != Kind::store; ++k) {
      if (execute(k, position)) continue;
      const std::size_t argument = steps[k].arguments[0];
      failure_.report(index,
                      {misfit_at(index, values_[argument], steps[argument].size), steps[k].node});
      return false;
    }
    return true;
  });
}

bool Frame::execute(std::size_t number, Block block) {
  const Step& step = blocked_.program.steps[number];
  if (step.is_per_row) block.columns = 1;
  const Placement place = blocked_.placements[number];
  const std::int64_t count = block.size();
  const auto argument = [&](std::size_t k) { return values_[step.arguments[k]]; };
  std::byte*& result = values_[number];
  if (place != Placement::scratch) result = block.grid<std::byte>(*step.operand).first;

  switch (step.kind) {
    case Kind::scalar:
      std::memcpy(result, &blocked_.graph.nodes[step.node]->bits, step.size);
      break;
    case Kind::pointer:
      result = first_byte(*step.operand);
      break;
    case Kind::load:
      if (place == Placement::scratch) {
        step.mover(block.grid<const std::byte>(*step.operand),
                   {result, block.columns * step.size, step.size}, block.rows, block.columns);
      }
      break;
    case Kind::index:
      write_indices(block.affine(step.operand->offset, step.operand->strides), block,
                    reinterpret_cast<std::int64_t*>(result));
      break;
    case Kind::broadcast:
      if (!blocked_.program.steps[step.arguments[0]].is_per_row) return compute(number, 0, count);
      step.mover({argument(0), step.size, 0}, {result, block.columns * step.size, step.size},
                 block.rows, block.columns);
      break;
    case Kind::cast:
    case Kind::loop:
      return compute(number, 0, count);
    case Kind::subscript:
      return step.subscript(argument(0), count, *reinterpret_cast<const std::int64_t*>(argument(1)),
                            reinterpret_cast<std::int64_t*>(result));
    case Kind::gather:
    case Kind::call:
      for (std::size_t k = 0; k < step.arguments.size(); ++k) arguments_[k] = argument(k);
      step.kind == Kind::call ? (*step.function)(count, arguments_.data(), result)
                              : step.loop(count, arguments_.data(), result);
      break;
    case Kind::pack: {
      const std::int64_t lane_size = step.size / std::ssize(step.arguments);
      for (std::size_t k = 0; k < step.arguments.size(); ++k) {
        step.mover(argument(k), lane_size, result + k * lane_size, step.size, count);
      }
      break;
    }
    case Kind::lane:
      step.mover(argument(0) + blocked_.graph.nodes[step.node]->number * step.size,
                 blocked_.program.steps[step.arguments[0]].size, result, step.size, count);
      break;
    case Kind::store:
      store(step, place, block);
      break;
  }
  return true;
}

/// Runs a cast, a loop or the broadcast of a single value, on a part of a block.
bool Frame::compute(std::size_t number, std::int64_t first, std::int64_t count) {
  const std::vector<Step>& steps = blocked_.program.steps;
  const Step& step = steps[number];
  const auto values = [&](std::size_t of) {
    const bool is_single = steps[of].schedule == Schedule::single || steps[of].is_per_row;
    return values_[of] + (is_single ? 0 : first * steps[of].size);
  };
  const auto argument = [&](std::size_t k) { return values(step.arguments[k]); };
  if (step.converter) {
    return step.converter->convert(
        argument(0), values(number), count, stores_at(blocked_.placements[number]),
        step.arguments.size() == 1 ? Draws() : draws_of(argument(1), argument(2)));
  }
  if (step.kind == Kind::broadcast) {
    step.mover(argument(0), 0, values(number), step.size, count);
  } else {
    for (std::size_t k = 0; k < step.arguments.size(); ++k) arguments_[k] = argument(k);
    step.loop(count, arguments_.data(), values(number));
  }
  return true;
}

void Frame::store(const Step& step, Placement place, const Block& block) const {
  const std::int64_t size = blocked_.program.steps[step.arguments[0]].size;
  const SourceGrid source{values_[step.arguments[0]], block.columns * size, size};
  const DestinationGrid destination = block.grid<std::byte>(*step.operand);
  if (block.is_packed(destination, size)) {
    const std::int64_t length = block.size() * size;
    bytes_.convert(source.first, destination.first, length, stores_at(place));
  } else if (place == Placement::stream) {
    for (std::int64_t row = 0; row < block.rows; ++row) {
      bytes_.convert(source.at(row, 0), destination.at(row, 0), source.row_stride,
                     Stores::streamed);
    }
  } else {
    step.mover(source, destination, block.rows, block.columns);
  }
}

}  // namespace crosscast::cpu
