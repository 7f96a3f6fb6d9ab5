#include "kit/quantize.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "embedded/quantize.hpp"
#include "kit/device.hpp"
#include "kit/expressions/workspace.hpp"
#include "kit/kernel_source.hpp"
#include "kit/launch_rules.hpp"
#include "kit/text.hpp"

namespace crosscast::kit {
namespace {

using sdk::detail::divide_up;
using sdk::detail::QuantizedCall;

/// The host's twin of XcQuantize.
struct Parameters {
  std::array<std::int64_t, 4> offsets;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t block_rows;
  std::int64_t block_columns;
  std::int64_t blocks_down;
  std::int64_t blocks_across;
  std::int64_t block_count;
  std::int64_t steps;
  float tensor_scale;
  float divisor;
  float least_scale;
  float largest_scale;
};

QuantizeKey key_for(const Context& context, const QuantizedCall& call) {
  const Target& target = context.driver->target();
  if (target.is_serial) return {call, 1, 1, call.searches};
  const int size = sdk::format_of(call.value).size();
  const auto start = [&](const xc_kernel_array* array) {
    return alignment_origin(*array, context.addressed);
  };
  const int most_lanes = 16 / size;
  const bool has_packs =
      (call.columns() | call.block_columns | start(call.codes) | start(call.values) / size) %
          most_lanes ==
      0;
  const int lanes = has_packs ? most_lanes : 1;
  // Each member has two packs or more, and there are few sizes of team to compile for.
  const std::int64_t packs = call.block_rows * call.block_columns / lanes;
  const int team = call.searches || packs < 16 ? 1 : packs < 64 ? 8 : packs < 1024 ? 32 : 256;
  return {call, std::min(team, group_size_for(target, sizeof(std::uint32_t))), lanes,
          call.searches};
}

void quantize(Workspace& workspace, const QuantizedCall& call) {
  const Target& target = workspace.target();
  require_compute_dialect(target);
  const QuantizeKey key = key_for(workspace.context(), call);
  const Program& program = workspace.context().programs.get(
      "quantize", Signature(call.value, call.code, call.scale, key.team, key.lanes, key.searches),
      [&] { return quantize_source(target, key); });

  const int group_size = group_size_for(target, sizeof(std::uint32_t));
  const std::int64_t turns = divide_up(call.scales->count, group_size / key.team);
  const std::int64_t steps =
      std::max(target.is_serial ? serial_share / (call.block_rows * call.block_columns) : 1,
               divide_up(turns, most_groups));
  const Parameters parameters{
      {call.values->offset, call.codes->offset, call.scales->offset, call.is_sound->offset},
      call.rows(),
      call.columns(),
      call.block_rows,
      call.block_columns,
      call.blocks_down(),
      call.blocks_across(),
      call.scales->count,
      steps,
      call.tensor_scale,
      call.divisor,
      call.least_scale,
      call.largest_scale};
  static constexpr std::uint8_t yes = 1;
  workspace.queue().upload(&yes, {call.is_sound->handle, call.is_sound->offset}, 1);
  workspace.queue().launch({.program = program,
                            .kernel = "xc_quantize",
                            .groups = divide_up(turns, steps),
                            .group_size = group_size,
                            .buffers = std::array{call.values->handle, call.codes->handle,
                                                  call.scales->handle, call.is_sound->handle},
                            .parameters = bytes_of(parameters)});
}

}  // namespace

std::string quantize_source(const Target& target, const QuantizeKey& key) {
  Text text;
  text.define("value", key.dtypes.value);
  text.define("code", key.dtypes.code);
  text.define("scale", key.dtypes.scale);
  text.define("group", group_size_for(target, sizeof(std::uint32_t)));
  text.define("team", key.team);
  text.define("lanes", key.lanes);
  text.define("searches", key.searches);
  text.define("search_margin", std::bit_cast<std::uint32_t>(sdk::detail::search_margin));
  static_assert(sdk::detail::search_offsets == std::array{-1, 1, 2, 3, 4, 5, 6},
                "quantize.cl counts from the first to the last, and leaves out only zero");
  text.define("first_offset", sdk::detail::search_offsets.front());
  text.define("last_offset", sdk::detail::search_offsets.back());
  text << "typedef " << unsigned_name(key.dtypes.value) << " XcValue;\n"
       << "typedef " << unsigned_name(key.dtypes.scale) << " XcScale;\n"
       << embedded::quantize;
  return text.str();
}

void add_quantize_kernel(sdk::KernelTable& table, xc_container container) {
  sdk::detail::add_quantized_kernel(
      table, container, /*quantizes=*/true, [](const QuantizedCall& call) -> xc_status {
        return decline_without_compiler([&] {
          sdk::from_opaque<Device>(call.device).in_workspace([&](Workspace& workspace) {
            quantize(workspace, call);
          });
          return XC_OK;
        });
      });
}

}  // namespace crosscast::kit
