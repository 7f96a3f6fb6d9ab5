#include "kit/expressions/sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "crosscast/sdk/dtype_table.hpp"
#include "embedded/sort.hpp"
#include "kit/division.hpp"
#include "kit/expressions/source.hpp"
#include "kit/kernel_source.hpp"

namespace crosscast::kit {
namespace {

/// XcMerge.
struct MergeParameters {
  std::int64_t source_offset;
  std::int64_t destination_offset;
  std::int64_t count;
  std::int64_t width;
};

/// XcGather.
struct GatherParameters {
  std::int64_t source_offset;
  std::int64_t destination_offset;
  std::int64_t word_count;
  std::int64_t words_per_value;
};

/// The results that one work item writes.
int chunk_of(const Target& target) { return target.is_serial ? 1 << 14 : 8; }

int position_size(const xc_sort& sort) { return std::in_range<std::uint32_t>(sort.count) ? 4 : 8; }

/// The widest unit in which the values can move.
int word_size(const xc_sort& sort, bool addressed) {
  if (sort.values == nullptr) return 1;
  auto bits = static_cast<std::uint64_t>(sort.value_size | 8);
  for (const xc_operand* operand : {sort.values, sort.sorted_values}) {
    bits |= operand->offset + (addressed ? reinterpret_cast<std::intptr_t>(operand->handle) : 0);
  }
  return 1 << std::countr_zero(bits);
}

}  // namespace

std::string sort_source(const Target& target, const xc_sort& sort, bool addressed) {
  Source source(target);
  Text& text = source.declarations;
  const auto unsigned_type = [&](int size) {
    return source.type(sdk::integer_dtype(size, /*is_signed=*/false));
  };
  const xc_dtype dtype = sort.keys->dtype;
  text.define("group", group_size_for(target));
  text.define("chunk", chunk_of(target));
  text.define("has_values", sort.values != nullptr);
  text << "typedef " << unsigned_type(position_size(sort)) << " XcPosition;\n"
       << "typedef " << unsigned_type(word_size(sort, addressed)) << " XcWord;\n";
  if (sort.less == nullptr) {
    text.define("key_dtype", dtype);
    text << "typedef " << unsigned_type(size_of(dtype)) << " XcKey;\n";
  } else {
    text << "typedef " << source.type(dtype) << " XcKey;\n#define xc_precedes(a, b) "
         << source.call(*sort.less, std::array<std::string, 2>{"a", "b"}) << '\n';
  }
  return source.joined({embedded::sort});
}

void sort(Workspace& workspace, const xc_sort& sort) {
  const Target& target = workspace.target();
  const bool addressed = workspace.context().addressed;
  const Program& program =
      workspace.context().programs.get("sort", sort_source(target, sort, addressed));
  const auto launch = [&](const char* kernel, std::int64_t count, std::span<void* const> buffers,
                          const auto& parameters) {
    const int group_size = group_size_for(target);
    workspace.queue().launch(
        {.program = program,
         .kernel = kernel,
         .groups = divide_up(count, std::int64_t{group_size} * chunk_of(target)),
         .group_size = group_size,
         .buffers = buffers,
         .parameters = bytes_of(parameters)});
  };

  // Keys and their first positions go back and forth between two places, and end in the first.
  const std::array<Location, 2> keys{
      {{sort.sorted_keys->handle, sort.sorted_keys->offset},
       {workspace.allocate(sort.count * size_of(sort.keys->dtype))}}};
  std::array<void*, 2> positions{};
  if (sort.values != nullptr) {
    for (void*& handle : positions) handle = workspace.allocate(sort.count * position_size(sort));
  }

  const int merges = 64 - std::countl_zero(static_cast<std::uint64_t>(sort.count - 1) | 1);
  Location from{sort.keys->handle, sort.keys->offset};
  for (int merge = 0; merge < merges; ++merge) {
    const int side = (merges - 1 - merge) % 2;
    const Location to = keys[side];
    launch("xc_merge", sort.count,
           std::array{from.handle, to.handle, positions[1 - side], positions[side]},
           MergeParameters{from.offset, to.offset, sort.count, std::int64_t{1} << merge});
    from = to;
  }

  if (sort.values == nullptr) return;
  const std::int64_t words = sort.value_size / word_size(sort, addressed);
  launch(
      "xc_gather", sort.count * words,
      std::array{sort.values->handle, sort.sorted_values->handle, positions[0]},
      GatherParameters{sort.values->offset, sort.sorted_values->offset, sort.count * words, words});
}

}  // namespace crosscast::kit
