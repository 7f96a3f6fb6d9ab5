#include "expressions/frame.hpp"

#include <algorithm>
#include <cstring>

namespace crosscast::cpu {
namespace {

using Kind = Step::Kind;
using Schedule = Step::Schedule;

/// Rounded up, so that every register starts a cache line.
std::int64_t register_length(const Pass& pass) {
  return divide_up(pass.blocks.largest().size(), cache_line) * cache_line;
}

Stores stores_at(Place place) { return place == Place::stream ? Stores::streamed : Stores::cached; }

void write_ramp(const Ramp& ramp, const Tile& block, std::int64_t* values) {
  const std::int64_t columns = block.columns;
  for (std::int64_t row = 0; row < block.rows; ++row, values += columns) {
    std::int64_t value = ramp.at(row, 0);
    const std::int64_t stride = ramp.column_stride;
    for (std::int64_t column = 0; column < columns; ++column, value += stride) {
      values[column] = value;
    }
  }
}

}  // namespace

Frame::Frame(Pass& pass)
    : pass_(pass),
      bytes_(pass.resources.target, XC_UINT8, XC_UINT8, XC_MODE_UNCHECKED),
      scratch_(register_length(pass) * pass.program.register_bytes + pass.program.single_bytes, 1),
      arguments_(pass.program.most_arguments) {
  const std::vector<Step>& steps = pass.program.steps;
  const std::int64_t length = register_length(pass);
  std::byte* singles = scratch_.data() + length * pass.program.register_bytes;
  const Tile block = pass.blocks.largest();
  Tile position = block;
  position.rows = position.columns = 1;

  values_.reserve(steps.size());
  repeated_.reserve(steps.size());
  for (std::size_t number = 0; number < steps.size(); ++number) {
    const Step& step = steps[number];
    const bool is_single = step.schedule == Schedule::single;
    values_.push_back(is_single ? singles + step.offset : scratch_.data() + length * step.offset);
    if (step.schedule != Schedule::each_block) {
      constants_fit_ = constants_fit_ && execute(number, is_single ? position : block);
    } else if (step.kind == Kind::load && pass.places[number] == Place::operand) {
      found_in_place_.emplace_back(&values_.back(), step.operand);
    } else if (pass.places[number] != Place::nowhere) {
      repeated_.push_back(number);
    }
  }

  for (const xc_operand* operand : pass.prefetched) {
    const std::int64_t bytes = block.size() * element_size(operand->dtype);
    lookouts_.push_back(
        {.distance = bytes,
         .lines = divide_up(bytes, cache_line * std::max<std::int64_t>(std::ssize(repeated_), 1))});
  }
}

Frame::~Frame() {
  if (pass_.stores == Stores::streamed) finish_streaming();
}

bool Frame::run(const Tile& block) {
  if (pass_.failure.found() && pass_.failure.index() < block.lowest_index()) return false;
  for (std::size_t k = 0; k < lookouts_.size(); ++k) {
    lookouts_[k].next =
        block.grid<const std::byte>(*pass_.prefetched[k]).first + lookouts_[k].distance;
  }
  for (const auto& [values, operand] : found_in_place_)
    *values = block.grid<std::byte>(*operand).first;
  const auto step_fits = [&](std::size_t step) {
    look_ahead();
    return execute(step, block);
  };
  if (constants_fit_ && std::ranges::all_of(repeated_, step_fits)) return true;
  find_failure(block);
  return false;
}

/// Asks for one step's share of the next block.
void Frame::look_ahead() {
  for (Lookout& lookout : lookouts_) {
    const std::byte* next = lookout.next;
    for (lookout.next += lookout.lines * cache_line; next != lookout.next; next += cache_line) {
      __builtin_prefetch(next);
    }
  }
}

/// Runs the block again, one position at a time. Its inputs are intact, since it stopped ahead of
/// its stores. No step ever sees the result of a cast that failed, which could be a wild subscript.
void Frame::find_failure(const Tile& block) {
  const std::vector<Step>& steps = pass_.program.steps;
  block.search([&](std::int64_t row, std::int64_t column, std::int64_t index) {
    if (index >= pass_.failure.index()) return false;
    Tiling::Position corner;
    std::copy_n(block.corner, block.layout->rank, corner.begin());
    corner[block.layout->rank - 1] += column;
    if (block.row_axis >= 0) corner[block.row_axis] += row;
    const Tile position{block.layout, corner.data(), block.row_axis, 1, 1};

    for (std::size_t k = 0; k < steps.size() && steps[k].kind != Kind::store; ++k) {
      if (execute(k, position)) continue;
      pass_.failure.report(index, steps[k], values_[steps[k].arguments[0]]);
      return false;
    }
    return true;
  });
}

bool Frame::execute(std::size_t number, const Tile& block) {
  const Step& step = pass_.program.steps[number];
  const Place place = pass_.places[number];
  const std::int64_t count = block.size();
  const auto argument = [&](std::size_t k) { return values_[step.arguments[k]]; };
  std::byte*& result = values_[number];
  if (place != Place::scratch) result = block.grid<std::byte>(*step.operand).first;

  switch (step.kind) {
    case Kind::scalar:
      std::memcpy(result, &pass_.graph.nodes[step.node]->bits, step.size);
      break;
    case Kind::pointer:
      result = first_byte(*step.operand);
      break;
    case Kind::load:
      if (place == Place::scratch) {
        step.mover(block.grid<const std::byte>(*step.operand),
                   {result, block.columns * step.size, step.size}, block.rows, block.columns);
      }
      break;
    case Kind::index:
      write_ramp(block.ramp(step.operand->offset, step.operand->strides), block,
                 reinterpret_cast<std::int64_t*>(result));
      break;
    case Kind::spread:
      step.mover(argument(0), 0, result, step.size, count);
      break;
    case Kind::cast:
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): every cast has one.
      return step.converter->convert(argument(0), result, count, stores_at(place));
    case Kind::loop:
      for (std::size_t k = 0; k < step.arguments.size(); ++k) arguments_[k] = argument(k);
      step.loop(count, arguments_.data(), result);
      break;
    case Kind::pack: {
      const std::int64_t lane_size = step.size / std::ssize(step.arguments);
      for (std::size_t k = 0; k < step.arguments.size(); ++k) {
        step.mover(argument(k), lane_size, result + k * lane_size, step.size, count);
      }
      break;
    }
    case Kind::lane:
      step.mover(argument(0) + pass_.graph.nodes[step.node]->number * step.size,
                 pass_.program.steps[step.arguments[0]].size, result, step.size, count);
      break;
    case Kind::store:
      store(step, place, block);
      break;
  }
  return true;
}

void Frame::store(const Step& step, Place place, const Tile& block) const {
  const std::int64_t size = pass_.program.steps[step.arguments[0]].size;
  const SourceGrid source{values_[step.arguments[0]], block.columns * size, size};
  const DestinationGrid destination = block.grid<std::byte>(*step.operand);
  if (block.is_packed(destination, size)) {
    const std::int64_t length = block.size() * size;
    bytes_.convert(source.first, destination.first, length, stores_at(place));
  } else if (place == Place::stream) {
    for (std::int64_t row = 0; row < block.rows; ++row) {
      bytes_.convert(source.at(row, 0), destination.at(row, 0), source.row_stride,
                     Stores::streamed);
    }
  } else {
    step.mover(source, destination, block.rows, block.columns);
  }
}

}  // namespace crosscast::cpu
