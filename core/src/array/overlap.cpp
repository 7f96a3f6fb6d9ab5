#include "array/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "copy/layout.hpp"

namespace crosscast::detail {
namespace {

/// How far `b`'s storage starts after `a`'s, if the two can share bytes at all.
std::optional<std::int64_t> distance_between(Storage& a, Storage& b) {
  if (&a == &b) return 0;
  if (a.is_constant() || b.is_constant()) return std::nullopt;
  if (const auto &from = a.file_position(), &to = b.file_position();
      from && to && from->file == to->file) {
    return to->offset - from->offset;
  }
  const auto difference = [](const void* from, const void* to) {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) -
                                     reinterpret_cast<std::uintptr_t>(from));
  };
  const std::byte* a_address = a.host_address();
  const std::byte* b_address = b.host_address();
  if (a_address != nullptr && b_address != nullptr) return difference(a_address, b_address);

  for (const ContainerView& a_view : a.place().container->views) {
    for (const ContainerView& b_view : b.place().container->views) {
      if (a_view.as != b_view.as) continue;
      const std::int64_t distance =
          difference(a_view.apply(a.place().device_handle(), a.memory().handle),
                     b_view.apply(b.place().device_handle(), b.memory().handle));
      if (a_view.as->addressed) return distance;
      // Two devices may give out equal handles for different memory.
      if (distance == 0 && a.device()->index() == b.device()->index()) return 0;
    }
  }
  return std::nullopt;
}

/// Looks for two positions whose offsets are less than an element apart, by choosing the difference
/// between them on one axis after another, from the largest stride down.
class CollisionSearch {
 public:
  explicit CollisionSearch(const ArrayState& array) {
    for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
      layout_.axes.push_back({array.shape[axis], 0, array.strides[axis], 0});
    }
    layout_.simplify();
    reach_[layout_.axes.size()] = array.dtype.size() - 1;
    for (std::size_t k = layout_.axes.size(); k-- > 0;) {
      reach_[k] = reach_[k + 1] + (layout_.axes[k].extent - 1) * stride(k);
    }
  }

  bool run() {
    if (!layout_.axes.empty() && stride(layout_.axes.size() - 1) == 0) return true;
    return search(0, 0, /*differs=*/false);
  }

 private:
  std::int64_t stride(std::size_t k) const { return layout_.axes[k].destination_stride; }

  bool search(std::size_t k, std::int64_t distance, bool differs) {
    if (k == layout_.axes.size()) return differs;
    // Only steps that the inner axes could make up for. By symmetry, the first is forward.
    const std::int64_t most = layout_.axes[k].extent - 1;
    const std::int64_t slack = reach_[k + 1];
    const std::int64_t first = std::max(differs ? -most : 0, (-slack - distance) / stride(k));
    const std::int64_t last = std::min(most, (slack - distance) / stride(k));
    for (std::int64_t steps = first; steps <= last; ++steps) {
      const std::int64_t moved = distance + steps * stride(k);
      if (--budget_ < 0) return true;
      if (std::abs(moved) <= slack && search(k + 1, moved, differs || steps != 0)) return true;
    }
    return false;
  }

  Layout layout_;
  /// The largest distance that the axes from k on, and the element's own bytes, can bridge.
  std::array<std::int64_t, max_rank + 1> reach_;
  std::int64_t budget_ = 1 << 24;
};

/// The bytes that an array reaches by all its steps but the multiples of `period`.
ByteRange reach_within(std::int64_t period, const ArrayState& array) {
  Dims strides = array.strides;
  for (std::int64_t& stride : strides) stride = stride % period == 0 ? 0 : stride;
  return byte_range(array.shape, strides, array.dtype.size());
}

}  // namespace

Overlap overlap_of(const ArrayState& a, const ArrayState& b) {
  const std::optional<std::int64_t> distance = distance_between(*a.storage, *b.storage);
  if (!distance) return Overlap::none;
  const std::int64_t b_origin = *distance + b.offset - a.offset;
  if (b_origin + b.reach.begin >= a.reach.end || b_origin + b.reach.end <= a.reach.begin) {
    return Overlap::none;
  }
  const bool same =
      b_origin == 0 && a.dtype == b.dtype && a.shape == b.shape && a.strides == b.strides;
  return same ? Overlap::identical : Overlap::possible;
}

bool interleave(const ArrayState& a, const ArrayState& b) {
  const std::int64_t b_origin =
      distance_between(*a.storage, *b.storage).value_or(0) + b.offset - a.offset;
  return std::ranges::any_of(a.strides, [&](std::int64_t stride) {
    const std::int64_t period = std::abs(stride);
    if (period == 0) return false;
    const ByteRange first = reach_within(period, a);
    const ByteRange second = reach_within(period, b);
    const std::int64_t gap = ((b_origin + second.begin - first.begin) % period + period) % period;
    return gap >= first.size() && second.size() <= period - gap;
  });
}

bool overlaps_itself(const ArrayState& array) {
  return !array.contiguous && CollisionSearch(array).run();
}

}  // namespace crosscast::detail
