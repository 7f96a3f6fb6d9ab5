#include "model/candidate.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "crosscast/sdk/detail/arithmetic.hpp"
#include "files/elements.hpp"

namespace crosscast::formats {
namespace {

using sdk::detail::divide_up;

constexpr std::size_t most_hints = 64;

std::int64_t positive(const Json& value) {
  return value.is_number_unsigned() && value <= longest_row ? value.get<std::int64_t>() : 0;
}

template <class T>
void add_once(std::vector<T>& list, const T& value) {
  if (list.size() < most_hints && std::ranges::count(list, value) == 0) list.push_back(value);
}

void add_hints(Hints& hints, const Json& weights) {
  for (const char* key : {"weight_block_size", "block_structure"}) {
    const Json& block = member_of(weights, key);
    if (block.is_array() && block.size() == 2 && positive(block[0]) > 0 && positive(block[1]) > 0)
      add_once(hints.blocks, {positive(block[0]), positive(block[1])});
  }
  if (const std::int64_t group = positive(member_of(weights, "group_size")); group > 0)
    add_once(hints.blocks, {1, group});
  for (const char* key : {"num_bits", "bits"}) {
    if (const std::int64_t bits = positive(member_of(weights, key)); bits > 0)
      add_once(hints.bits, static_cast<int>(bits));
  }
}

/// Blocks at the edges may be partial, so shapes alone can be ambiguous: 192 rows under two scales
/// are blocks of 128, and not of 96. Only whole groups of a row need no word from the settings.
std::optional<Dims> block_for(const Hints& hints, const Dims& plane, const Dims& grid) {
  const auto fits = [&](const Dims& block) {
    return divide_up(plane[0], block[0]) == grid[0] && divide_up(plane[1], block[1]) == grid[1];
  };
  Dims groups{1, plane[1] / std::max<std::int64_t>(grid[1], 1)};
  const bool are_groups_whole = grid[0] == plane[0] && groups[1] * grid[1] == plane[1];
  if (are_groups_whole && std::ranges::count(hints.blocks, groups) > 0) return groups;
  if (const auto stated = std::ranges::find_if(hints.blocks, fits); stated != hints.blocks.end())
    return *stated;
  if (Dims usual{128, 128}; hints.blocks.empty() && fits(usual)) return usual;
  return are_groups_whole ? std::optional(groups) : std::nullopt;
}

}  // namespace

void require_short_rows(std::int64_t length) {
  require(length <= longest_row, "its rows pass the limit of 2^20 elements");
}

Hints::Hints(const Json& given) : settings(given) {
  add_hints(*this, settings);
  for (const Json& group : member_of(settings, "config_groups"))
    add_hints(*this, member_of(group, "weights"));
}

const InputTensor* Candidate::find(const std::string& part) const {
  const auto found = tensors.find(part);
  return found != tensors.end() && found->second->whole == nullptr ? found->second : nullptr;
}

const InputTensor* Candidate::claim(const std::string& part) {
  const InputTensor* found = find(part);
  if (found != nullptr) quantization.parts.push_back(found);
  return found;
}

const InputTensor& Candidate::claim_required(const std::string& part) {
  const InputTensor* found = claim(part);
  if (found == nullptr) throw Undecodable{"there is no tensor " + in_quotes(part)};
  const std::optional<DType> dtype = found->type->dtype;
  require(dtype && dtype->is_builtin() && !found->type->is_complex() && !found->type->is_packed(),
          label(*found) + " has a dtype that no layout gives it");
  return *found;
}

void Candidate::find_blocks(ScaledCodes& layout, const Dims& grid) const {
  const std::size_t rank = shape.size();
  const std::string mismatch =
      "scales of shape " + to_string(grid) + " do not suit values of shape " + to_string(shape);
  require(rank > 0 || element_count(grid) == 1, mismatch);
  if (rank == 0 || element_count(shape) == 0) return;

  // One scale for the tensor, for each expert or for each row.
  std::size_t leading = grid.size();
  while (leading > 0 && grid[leading - 1] == 1) --leading;
  if (leading < rank && std::equal(grid.begin(), grid.begin() + leading, shape.begin())) {
    layout.block_rows = layout.plane_rows = std::accumulate(
        shape.begin() + leading, shape.end() - 1, std::int64_t{1}, std::multiplies());
    layout.block_columns = shape[rank - 1];
    layout.scales.columns = 1;
    return;
  }

  require(
      rank >= 2 && grid.size() == rank && std::equal(grid.begin(), grid.end() - 2, shape.begin()),
      mismatch);
  const std::optional<Dims> block =
      block_for(hints, {shape[rank - 2], shape[rank - 1]}, {grid[rank - 2], grid[rank - 1]});
  if (!block)
    throw Undecodable{mismatch + (hints.blocks.empty() ? ", and no config.json gives a block size"
                                                       : " in the config's blocks")};
  layout.plane_rows = shape[rank - 2];
  layout.block_rows = (*block)[0];
  layout.block_columns = (*block)[1];
  layout.scales.columns = grid[rank - 1];
}

void Candidate::finish(const ScaledCodes& layout) {
  require_short_rows(layout.codes.columns);
  require(layout.tensor_scale == nullptr || element_count(layout.tensor_scale->shape) == 1,
          "its global scale is not one number");
  require(layout.column_groups == nullptr ||
              (layout.column_groups->shape == Dims{layout.codes.columns} &&
               is_one_of(*layout.column_groups, {int32, int64})),
          "it does not have one group's number for each column");
  quantization.granule = std::max<std::int64_t>(layout.codes.columns, 1);
  quantization.is_scattered = layout.codes.is_transposed || needs_transposing(codes);
  quantization.code_dtype = layout.codes.dtype;
  quantization.decode = layout;
}

Matrix scales_matrix(const InputTensor& scales) {
  const DType dtype = scales.type->dtype.value_or(uint8);
  require(dtype == uint8 || dtype.kind() == DTypeKind::floating_point,
          label(scales) + " holds integers, and not scales");
  return {&scales, dtype == uint8 ? float8_e8m0fnu : dtype, 1};
}

}  // namespace crosscast::formats
