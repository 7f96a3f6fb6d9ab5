#include "kit/launches.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <limits>
#include <span>

#include "crosscast/sdk/detail/iteration_space.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "kit/division.hpp"
#include "kit/launch_rules.hpp"

namespace crosscast::kit {
namespace {

using Kind = KernelKey::Kind;
using sdk::detail::IterationSpace;

/// Up to here, a CPU's tile takes the short axis in an unrolled loop. See transposed.cl.
constexpr int longest_unrolled_side = 4;

/// A copy kernel's view of one axis.
struct CopyAxis {
  std::int64_t extent;
  std::int64_t source_stride;
  std::int64_t destination_stride;
};

// The host's twins of the kernels' parameter structs.

struct DenseParameters {
  std::int64_t source_offset;
  std::int64_t destination_offset;
  std::int64_t count;
};

struct WideAxis {
  std::int64_t extent;
  std::int64_t source_stride;
  std::int64_t other_stride;  ///< The destination's in a copy, and the index's in a search.
};

struct NarrowAxis {
  std::int32_t extent;
  std::int32_t source_stride;
  std::int32_t destination_stride;
  std::uint32_t multiplier;
  std::uint32_t shift;
  std::uint32_t unused = 0;
};

template <class AxisParameters>
struct LayoutParameters {
  std::int64_t source_offset;
  std::int64_t destination_offset;
  std::int64_t count;
  std::int64_t rank;
  std::array<AxisParameters, max_axes> axes{};
};

struct SearchParameters {
  std::int64_t source_offset;
  std::int64_t index_origin;
  std::int64_t count = 1;
  std::int32_t rank = 0;
  std::int32_t block_shift = 0;
  std::uint8_t from;
  std::uint8_t to;
  std::uint8_t mode;
  std::uint8_t rounding;
  std::int32_t is_last_pass = 0;
  std::uint64_t seed;
  std::int64_t first_draw;
  std::array<WideAxis, max_axes> axes{};
};

static_assert(sizeof(SearchParameters) + 2 * sizeof(void*) <= 1024 &&
              sizeof(LayoutParameters<WideAxis>) + 3 * sizeof(void*) <= 1024);

template <class Parameters>
std::vector<std::byte> bytes_of(const Parameters& parameters) {
  const auto bytes = std::as_bytes(std::span(&parameters, 1));
  return {bytes.begin(), bytes.end()};
}

/// For parameters that end in their axes, of which the kernel has room for only so many.
template <class Parameters>
std::vector<std::byte> bytes_of(const Parameters& parameters, const KernelKey& key) {
  std::vector<std::byte> bytes = bytes_of(parameters);
  bytes.resize(bytes.size() - (max_axes - key.axes) * sizeof(parameters.axes[0]));
  return bytes;
}

std::int64_t size_of(const xc_operand& operand) { return sdk::format_of(operand.dtype).size(); }

/// Two operands: the source, and then another that the axes are simplified by.
IterationSpace source_beside(const xc_copy& copy, const std::int64_t* strides,
                             std::int64_t origin) {
  const auto rank = static_cast<std::size_t>(copy.layout->rank);
  if (rank > max_axes) throw sdk::Failure(XC_INVALID_ARGUMENT, "the array is too large");
  IterationSpace space({copy.layout->extents, rank}, 2);
  space.set_operand(0, {copy.source->strides, rank}, copy.source->offset);
  space.set_operand(1, {strides, rank}, origin);
  return space;
}

/// Innermost first. A copy kernel does not use the index, for whose sake the host kept some apart.
std::vector<CopyAxis> merged_axes(const xc_copy& copy) {
  IterationSpace space = source_beside(copy, copy.destination->strides, 0);
  if (space.rank() > 1) space.simplify(1);
  std::vector<CopyAxis> axes;
  for (int k = space.rank(); k-- > 0;) {
    axes.push_back({space.extent(k), space.stride(0, k), space.stride(1, k)});
  }
  return axes;
}

/// With n below 2^31, n / extent is (mul_hi(n, multiplier) + n) >> shift.
NarrowAxis narrowed(const CopyAxis& axis) {
  const Reciprocal reciprocal(axis.extent);
  return {static_cast<std::int32_t>(axis.extent), static_cast<std::int32_t>(axis.source_stride),
          static_cast<std::int32_t>(axis.destination_stride), reciprocal.multiplier,
          reciprocal.shift};
}

WideAxis widened(const CopyAxis& axis) {
  return {axis.extent, axis.source_stride, axis.destination_stride};
}

KernelKey key_for(const xc_copy& copy) {
  const sdk::Format& from = sdk::format_of(copy.source->dtype);
  const sdk::Format& to = sdk::format_of(copy.destination->dtype);
  if (from.id == to.id && from.id != XC_COMPLEX128) {
    const xc_dtype word = sdk::integer_dtype(from.size(), /*is_signed=*/false);
    return {.from = word, .to = word};
  }
  const auto mode = static_cast<xc_mode>(copy.mode);
  const std::uint64_t rounding = sdk::rounding_of(copy);
  if (rounding > XC_ROUNDING_STOCHASTIC) throw sdk::Failure(XC_DECLINED, "an unknown rounding");
  return {.from = from.id,
          .to = to.id,
          .mode = sdk::canonical_mode(from, to, mode),
          .rounding = sdk::canonical_rounding(from, to, mode, static_cast<xc_rounding>(rounding))};
}

/// Whether the offsets along some axes need 64 bits. The last group overshoots by `excess` at most.
bool is_wide(std::span<const CopyAxis> axes, std::int64_t excess) {
  // The destination spans a byte for each position at least.
  std::int64_t source_span = 0;
  std::int64_t destination_span = excess;
  for (const CopyAxis& axis : axes) {
    source_span += std::max<std::int64_t>(axis.extent - 1, 1) * std::abs(axis.source_stride);
    destination_span += std::max<std::int64_t>(axis.extent - 1, 1) * axis.destination_stride;
  }
  return std::max(source_span, destination_span) > std::numeric_limits<std::int32_t>::max();
}

/// The bytes of an XcLayout.
std::vector<std::byte> layout_of(std::span<const CopyAxis> axes, std::int64_t source_offset,
                                 std::int64_t destination_offset, const KernelKey& key) {
  std::int64_t count = 1;
  for (const CopyAxis& axis : axes) count *= axis.extent;
  const auto with = [&]<class AxisParameters>(AxisParameters (*convert)(const CopyAxis&)) {
    LayoutParameters<AxisParameters> layout{source_offset, destination_offset, count,
                                            std::ssize(axes)};
    std::ranges::transform(axes, layout.axes.begin(), convert);
    return bytes_of(layout, key);
  };
  return key.wide ? with(widened) : with(narrowed);
}

/// The host has merged all the axes that the index lets merge.
PlannedLaunch plan_stochastic(const Target& target, const xc_copy& copy, KernelKey key) {
  const xc_layout& layout = *copy.layout;
  if (layout.rank > max_stochastic_axes) throw sdk::Failure(XC_DECLINED, "too many axes");
  std::vector<CopyAxis> elements;
  std::vector<CopyAxis> draws;
  for (std::int64_t k = layout.rank; k-- > 0;) {
    elements.push_back({layout.extents[k], copy.source->strides[k], copy.destination->strides[k]});
    draws.push_back({layout.extents[k], layout.index_strides[k], 0});
  }
  key.kind = Kind::stochastic;
  const KernelShape shape = shape_of(target, key);
  const std::int64_t share = std::int64_t{shape.group_size} * shape.steps;
  key.wide = is_wide(elements, 2 * share) || is_wide(draws, 0);
  key.axes = std::min(axis_room(target, static_cast<int>(layout.rank)), max_stochastic_axes);

  PlannedLaunch launch{key,
                       divide_up(sdk::detail::product({layout.extents, elements.size()}), share),
                       layout_of(elements, copy.source->offset, copy.destination->offset, key)};
  for (const auto& more :
       {layout_of(draws, copy.first_draw + layout.index_origin, 0, key), bytes_of(copy.seed)})
    launch.parameters.insert(launch.parameters.end(), more.begin(), more.end());
  return launch;
}

class CopyPlanner {
 public:
  CopyPlanner(const Target& target, const xc_copy& copy, bool addressed)
      : target_(target),
        source_(*copy.source),
        destination_(*copy.destination),
        addressed_(addressed),
        axes_(merged_axes(copy)),
        key_(key_for(copy)) {}

  PlannedLaunch plan() {
    const CopyAxis& inner = axes_.front();
    if (axes_.size() == 1 && inner.destination_stride == size_of(destination_) &&
        (inner.source_stride == size_of(source_) || inner.source_stride == 0)) {
      return plan_dense();
    }
    auto densest = axes_.begin();
    for (auto axis = axes_.begin(); axis != axes_.end(); ++axis) {
      const std::int64_t stride = std::abs(axis->source_stride);
      if (stride != 0 && stride < std::abs(densest->source_stride)) densest = axis;
    }
    if (densest == axes_.begin() || !choose_tile(inner.extent, densest->extent)) {
      return plan_strided();
    }
    std::rotate(axes_.begin() + 1, densest, densest + 1);
    return plan_transposed();
  }

 private:
  /// Shapes the tile to a plane of the two densest axes. False if most of any would be empty.
  bool choose_tile(std::int64_t columns, std::int64_t rows) {
    const std::int64_t few = std::min(columns, rows);
    const int longest = target_.is_serial ? longest_unrolled_side : 2 * longest_exact_side;
    if (few < shape_of(target_, key_).rows && few <= longest) {
      KernelKey shaped = key_;
      (few == rows ? shaped.few_rows : shaped.few_columns) =
          few <= longest_exact_side ? static_cast<int>(few) : 2 * longest_exact_side;
      const KernelShape shape = shape_of(target_, shaped);
      if (2 * columns >= shape.columns && 2 * rows >= shape.rows) {
        key_ = shaped;
        return true;
      }
    }
    return few >= 16;
  }

  /// Whether one side can be accessed in aligned packs that run along an axis.
  bool has_packs(const xc_operand& operand, std::int64_t CopyAxis::* stride, std::size_t along,
                 int lanes) const {
    const std::int64_t size = size_of(operand);
    // Packs may pass from a tile's short axis into its long one, if there is no gap between them.
    const bool is_short = axes_[along].extent == (along == 0 ? key_.few_columns : key_.few_rows);
    const bool is_joined = is_short && axes_[1 - along].*stride == axes_[along].extent * size;
    const std::size_t last = is_joined ? 1 - along : along;

    std::uint64_t steps = alignment_origin(operand, addressed_);
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      if (k != along && k != last) steps |= axes_[k].*stride;
    }
    const bool is_whole = key_.kind == Kind::dense || axes_[last].extent % lanes == 0;
    return is_whole && axes_[along].*stride == size && steps % (lanes * size) == 0;
  }

  /// Takes packs if the destination has them along axis 0, and the source along its own axis.
  void choose_lanes(Kind kind, std::size_t source_axis) {
    key_.kind = kind;
    const int lanes = most_lanes(target_, kind, key_.from, key_.to);
    const bool broadcasts = axes_[source_axis].source_stride == 0;
    if (has_packs(destination_, &CopyAxis::destination_stride, 0, lanes) &&
        (broadcasts || has_packs(source_, &CopyAxis::source_stride, source_axis, lanes))) {
      key_.lanes = lanes;
    }
    key_.broadcasts = broadcasts && (kind == Kind::dense || key_.lanes > 1);
  }

  std::int64_t packs_per_group() const {
    const KernelShape shape = shape_of(target_, key_);
    return std::int64_t{shape.group_size} * shape.steps;
  }

  std::int64_t position_count() const {
    std::int64_t count = 1;
    for (const CopyAxis& axis : axes_) count *= axis.extent;
    return count;
  }

  void choose_streaming(std::int64_t bytes_read) {
    key_.streams = target_.is_serial &&
                   position_count() * (bytes_read + size_of(destination_)) >= target_.cache_size;
  }

  PlannedLaunch plan_dense() {
    choose_lanes(Kind::dense, 0);
    const std::int64_t count = position_count();
    choose_streaming(axes_[0].source_stride);
    return {key_, divide_up(count, packs_per_group() * key_.lanes),
            bytes_of(DenseParameters{source_.offset, destination_.offset, count})};
  }

  PlannedLaunch plan_strided() {
    choose_lanes(Kind::strided, 0);
    CopyAxis& inner = axes_.front();
    inner = {inner.extent / key_.lanes, inner.source_stride * key_.lanes,
             inner.destination_stride * key_.lanes};
    return with_layout(divide_up(position_count(), packs_per_group()));
  }

  PlannedLaunch plan_transposed() {
    choose_lanes(Kind::transposed, 1);
    choose_streaming(size_of(source_));
    const KernelShape tile = shape_of(target_, key_);
    const std::int64_t planes = position_count() / axes_[0].extent / axes_[1].extent;
    return with_layout(planes * divide_up(axes_[0].extent, tile.columns) *
                       divide_up(axes_[1].extent, tile.rows));
  }

  PlannedLaunch with_layout(std::int64_t groups) {
    key_.wide = is_wide(axes_, packs_per_group());
    key_.axes = axis_room(target_, static_cast<int>(axes_.size()));
    return {key_, groups, layout_of(axes_, source_.offset, destination_.offset, key_)};
  }

  const Target& target_;
  const xc_operand& source_;
  const xc_operand& destination_;
  bool addressed_;
  std::vector<CopyAxis> axes_;
  KernelKey key_;
};

}  // namespace

bool is_contiguous(const xc_copy& copy) {
  return copy.layout->rank == 1 && copy.source->strides[0] == size_of(*copy.source) &&
         copy.destination->strides[0] == size_of(*copy.destination);
}

PlannedLaunch plan_copy(const Target& target, const xc_copy& copy, bool addressed) {
  const KernelKey key = key_for(copy);
  PlannedLaunch launch = key.rounding == XC_ROUNDING_STOCHASTIC
                             ? plan_stochastic(target, copy, key)
                             : CopyPlanner(target, copy, addressed).plan();
  if (launch.groups > std::numeric_limits<std::int32_t>::max()) {
    throw sdk::Failure(XC_INVALID_ARGUMENT, "the array is too large for one grid");
  }
  return launch;
}

std::array<PlannedLaunch, 2> plan_search(const Target& target, const xc_copy& copy) {
  const KernelKey conversion = key_for(copy);
  const bool draws = conversion.rounding == XC_ROUNDING_STOCHASTIC;
  // The search goes in the order of the index, and meets a broadcast element once.
  IterationSpace space = source_beside(copy, copy.layout->index_strides, copy.layout->index_origin);
  space.visit_once(1);
  space.simplify(1);
  SearchParameters search{.source_offset = space.offset(0),
                          .index_origin = space.offset(1),
                          .count = space.size(),
                          .from = static_cast<std::uint8_t>(conversion.from),
                          .to = static_cast<std::uint8_t>(conversion.to),
                          .mode = static_cast<std::uint8_t>(conversion.mode),
                          .rounding = static_cast<std::uint8_t>(conversion.rounding),
                          .seed = draws ? copy.seed : 0,
                          .first_draw = draws ? copy.first_draw : 0};
  for (int k = space.rank(); k-- > 0;) {
    search.axes[search.rank++] = {space.extent(k), space.stride(0, k), space.stride(1, k)};
  }
  search.block_shift =
      static_cast<std::int32_t>(std::bit_width(static_cast<std::uint64_t>(search.count) >> 31));

  // Enough groups to fill a device, and few enough to cost little when they have nothing to do.
  const KernelKey key{.kind = Kind::misfit, .wide = true, .axes = axis_room(target, search.rank)};
  const std::int64_t searching_groups = target.is_serial ? 8 : 1024;
  const std::int64_t groups =
      std::min(divide_up(search.count, shape_of(target, key).group_size), searching_groups);
  SearchParameters last_pass = search;
  last_pass.is_last_pass = 1;
  return {{{key, groups, bytes_of(search, key)}, {key, 1, bytes_of(last_pass, key)}}};
}

}  // namespace crosscast::kit
