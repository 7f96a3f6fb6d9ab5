#include "expressions/blocked_program.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

#include "crosscast/sdk/operation_table.hpp"

namespace crosscast::cpu {
namespace {

using Kind = Step::Kind;

/// The bytes that a block's registers may take: half of a small first-level cache.
constexpr std::int64_t register_budget = 16 << 10;
/// A transposed block needs rows and columns of several cache lines each, so it gets a part of the
/// second level.
constexpr std::int64_t transposed_register_budget = 128 << 10;
constexpr std::int64_t largest_block = 4096;
constexpr std::int64_t large_block_bytes = 128 << 10;
/// Memory works while the core computes only if steps are short, since each can start only so many
/// reads. A core that streams well can start twice as many.
constexpr std::int64_t small_block_bytes = 4 << 10;
/// A longer program has blocks that are larger in proportion, since each step reads only its share.
constexpr std::int64_t steps_per_small_block = 4;
constexpr std::int64_t least_for_small_blocks = 2 << 20;

/// Computing one value of a transcendental or a user function takes about as long as moving this
/// many bytes.
constexpr std::int64_t cost_of_a_function = 32;

bool moves_elements(const Step& step) {
  return step.schedule == Step::Schedule::each_block && !step.is_per_row &&
         (step.kind == Kind::load || step.kind == Kind::store);
}

/// An input that is broadcast comes mostly from the cache.
bool meets_memory(const Step& step, const xc_layout& layout) {
  return moves_elements(step) &&
         (step.kind == Kind::store ||
          std::ranges::count(std::span(step.operand->strides, layout.rank), 0) == 0);
}

bool has_stores(const Program& program) {
  return std::ranges::find(program.steps, Kind::store, &Step::kind) != program.steps.end();
}

std::int64_t times_positions(std::int64_t amount, const xc_layout& layout) {
  std::int64_t product = 0;
  const bool overflows = __builtin_mul_overflow(amount, position_count(layout), &product);
  return overflows ? std::numeric_limits<std::int64_t>::max() : product;
}

std::int64_t traffic_per_position(const Program& program, const xc_layout& layout) {
  std::int64_t bytes = 0;
  for (const Step& step : program.steps) {
    if (meets_memory(step, layout)) bytes += element_size(step.operand->dtype);
  }
  return bytes;
}

std::int64_t work_per_position(const Program& program, const xc_graph& graph) {
  std::int64_t work = 0;
  for (const Step& step : program.steps) {
    if (step.schedule != Step::Schedule::each_block || meets_memory(step, *graph.layout)) continue;
    const bool is_slow = step.kind == Kind::call ||
                         (step.kind == Kind::loop &&
                          sdk::find_operation(graph.nodes[step.node]->operation)->ulps != 0);
    work += is_slow ? cost_of_a_function : divide_up(step.size, 4);
  }
  return work;
}

std::int64_t choose_row_axis(const Program& program, const xc_layout& layout) {
  const std::int64_t last = layout.rank - 1;
  for (const Step& step : program.steps) {
    if (!moves_elements(step)) continue;
    const std::int64_t densest = densest_axis(layout, step.operand->strides);
    if (densest != last) return densest;
  }
  // Two short inner axes would make blocks too small to pay for their steps.
  if (last < 2 || layout.extents[last] * layout.extents[last - 1] >= cache_line) return last;
  return std::max_element(layout.extents, layout.extents + last) - layout.extents;
}

/// It suits the first output.
std::int64_t choose_skew(const Program& program) {
  const auto store = std::ranges::find(program.steps, Kind::store, &Step::kind);
  if (store == program.steps.end()) return 0;
  return skew_for(*store->operand, element_size(store->operand->dtype));
}

/// Then it needs no register, unless that run is misaligned.
bool only_reads_a_run(const Program& program, const xc_layout& layout) {
  const Step& load = program.steps[0];
  if (program.steps.size() > 1 || load.kind != Kind::load) return false;
  const std::int64_t* strides = load.operand->strides;
  const std::int64_t last = layout.rank - 1;
  return strides[last] == load.size &&
         (last == 0 || strides[last - 1] == layout.extents[last] * load.size);
}

/// Roughly the bytes of registers that a position touches. An operand whose rows are contiguous is
/// used where it lies, and most of a chain's values stay in the processor.
std::int64_t touched_bytes(const Program& program, const xc_layout& layout) {
  constexpr std::int64_t most_steps = 256;  // With more, the untouched registers would be a waste.
  const bool has_packed_blocks = layout.rank == 1 || program.takes_single_rows;
  if (!has_packed_blocks || std::ssize(program.steps) > most_steps) return program.register_bytes;
  std::int64_t bytes = 0;
  for (const Step& step : program.steps) {
    if (step.schedule == Step::Schedule::single || step.is_per_row || step.instruction) continue;
    const bool lies_in_operand =
        step.operand != nullptr && step.kind != Kind::index && !step.is_in_place &&
        step.operand->strides[layout.rank - 1] == element_size(step.operand->dtype);
    const Step& values = step.kind == Kind::store ? program.steps[step.arguments[0]] : step;
    if (!lies_in_operand) bytes += values.size;
  }
  return std::min(bytes, program.register_bytes);
}

/// Whether one chain does all the work, and so reads and writes memory by short turns itself.
bool is_one_chain(const Program& program, const xc_layout& layout) {
  return touched_bytes(program, layout) == 0 &&
         std::ranges::all_of(program.steps, [](const Step& step) {
           return step.instruction || step.is_per_row || step.schedule == Step::Schedule::single ||
                  moves_elements(step);
         });
}

BlockSize choose_block_size(const Program& program, const xc_layout& layout,
                            const Resources& resources, Stores stores, const Reading& reading) {
  const std::int64_t row_axis =
      reading.is_in_order ? layout.rank - 1 : choose_row_axis(program, layout);
  const std::int64_t budget =
      row_axis == layout.rank - 1 ? register_budget : transposed_register_budget;
  const bool stores_values = has_stores(program);
  std::int64_t fitting =
      budget / std::max<std::int64_t>(
                   stores_values ? touched_bytes(program, layout) : program.register_bytes, 1);
  const std::int64_t traffic = traffic_per_position(program, layout);
  if (stores_values && row_axis == layout.rank - 1 && !is_one_chain(program, layout) &&
      times_positions(traffic, layout) >= least_for_small_blocks) {
    const std::int64_t steps =
        std::ranges::count(program.steps, Step::Schedule::each_block, &Step::schedule);
    const std::int64_t bytes = small_block_bytes * (resources.may_stream ? 2 : 1) *
                               std::max<std::int64_t>(steps / steps_per_small_block, 1);
    fitting = std::min(fitting, bytes / traffic);
  }
  if (!stores_values && program.takes_single_rows && is_one_chain(program, layout))
    fitting = largest_block;
  fitting = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(fitting));
  const bool is_narrow = stores_values && traffic <= 4 && layout.rank == 1;
  fitting = std::clamp(fitting, longest_turn, is_narrow ? 4 * largest_block : largest_block);
  if (reading.likes_large_blocks && only_reads_a_run(program, layout)) {
    fitting = large_block_bytes / program.register_bytes;
  }
  if (reading.area > 0) fitting = reading.area;
  if (program.takes_single_rows)
    fitting =
        std::min(fitting, divide_up(layout.extents[layout.rank - 1], cache_line) * cache_line);
  return {.area = fitting,
          .row_axis = row_axis,
          .skew = stores != Stores::cached ? choose_skew(program) : 0,
          .grouped_by = reading.grouped_by};
}

bool is_aligned(const xc_operand& operand, const xc_layout& layout) {
  std::uintptr_t bits = address_of(operand);
  for (const std::int64_t stride : std::span(operand.strides, layout.rank)) bits |= stride;
  return bits % lane_format(operand.dtype).size() == 0;
}

/// Whether every block of an operand is one aligned run, which a loop can use where it lies.
bool is_usable_in_place(const BlockedProgram& blocked, const xc_operand& operand) {
  const Block block = blocked.blocks.largest();
  return block.is_packed(block.affine(0, operand.strides), element_size(operand.dtype)) &&
         is_aligned(operand, *blocked.graph.layout);
}

Placement place_load(const BlockedProgram& blocked, const Step& load) {
  // As in a swap, where one store would overwrite it before the other has read it.
  const bool is_overwritten_early = load.is_in_place && load.is_stored;
  return is_usable_in_place(blocked, *load.operand) && !is_overwritten_early ? Placement::operand
                                                                             : Placement::scratch;
}

/// For a step that computes an output's values.
Placement place_result(const BlockedProgram& blocked, const Step& step) {
  if (!is_usable_in_place(blocked, *step.operand)) return Placement::scratch;
  if (blocked.stores != Stores::streamed) return Placement::operand;
  // Only a cast's loop or a chain can stream, and no other step could read its values back.
  const bool can_stream = (step.kind == Kind::cast || step.instruction) && step.uses == 1;
  return can_stream ? Placement::stream : Placement::scratch;
}

Placement place_store(const BlockedProgram& blocked, const Step& store) {
  // The lines of an output that is also an input are in the cache already.
  if (store.is_in_place) return Placement::scratch;
  const std::size_t source = store.arguments[0];
  const bool is_written_already = blocked.program.steps[source].operand == store.operand &&
                                  blocked.placements[source] != Placement::scratch;
  if (is_written_already) return Placement::nowhere;

  const Block block = blocked.blocks.largest();
  const AffineIndex strides = block.affine(0, store.operand->strides);
  const std::int64_t size = element_size(store.operand->dtype);
  const std::int64_t run = block.is_packed(strides, size) ? block.size() : block.columns;
  const bool has_long_runs = strides.column_stride == size && run * size >= shortest_streamed_run;
  return blocked.stores == Stores::streamed && has_long_runs ? Placement::stream
                                                             : Placement::scratch;
}

/// Requires the placements of the steps before it.
Placement place(const BlockedProgram& blocked, const Step& step) {
  const bool has_operand = step.schedule == Step::Schedule::each_block && !step.is_per_row &&
                           step.operand != nullptr && step.kind != Kind::index;
  if (!has_operand) return Placement::scratch;
  if (step.kind == Kind::load) return place_load(blocked, step);
  return step.kind == Kind::store ? place_store(blocked, step) : place_result(blocked, step);
}

std::vector<const xc_operand*> choose_prefetched(const BlockedProgram& blocked,
                                                 const Reading& reading) {
  const xc_layout& layout = *blocked.graph.layout;
  // Where a run is only read, as by a plain reduction, the hardware's prefetcher does better alone.
  if (blocked.stores == Stores::cached || only_reads_a_run(blocked.program, layout)) return {};
  const Block block = blocked.blocks.largest();
  const std::int64_t last = layout.rank - 1;
  const bool goes_down_columns = reading.grouped_by != nullptr && reading.grouped_by[last] != 0 &&
                                 block.columns < layout.extents[last];
  if (goes_down_columns) return {};
  std::vector<const xc_operand*> operands;
  for (const Step& step : blocked.program.steps) {
    if (!meets_memory(step, layout)) continue;
    const bool is_read =
        step.kind == Kind::load || (blocked.stores == Stores::prefetched && !step.is_in_place);
    if (is_read && block.is_packed(block.affine(0, step.operand->strides),
                                   element_size(step.operand->dtype))) {
      operands.push_back(step.operand);
    }
  }
  return operands;
}

}  // namespace

BlockedProgram::BlockedProgram(const xc_graph& source, const Resources& shared,
                               const Program::FindFunction& find_function, const Reading& reading)
    : graph(source),
      resources(shared),
      program(source, shared.target, find_function, reading.nodes),
      cost(times_positions(
          traffic_per_position(program, *source.layout) + work_per_position(program, source),
          *source.layout)),
      stores(shared.stores_for(
          times_positions(traffic_per_position(program, *source.layout), *source.layout))),
      block_size(choose_block_size(program, *source.layout, shared, stores, reading)),
      blocks(*source.layout, block_size),
      chain(chain_kernel(shared.target)) {
  placements.reserve(program.steps.size());
  repeated.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    const Placement placement = placements.emplace_back(place(*this, step));
    const bool takes_no_work = placement == Placement::nowhere ||
                               (step.kind == Kind::load && placement == Placement::operand);
    if (step.schedule == Step::Schedule::each_block && !takes_no_work)
      repeated.push_back(placements.size() - 1);
  }
  prefetched = choose_prefetched(*this, reading);
  step_groups = group_steps(*this);
}

}  // namespace crosscast::cpu
