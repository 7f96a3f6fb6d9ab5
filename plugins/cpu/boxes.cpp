// Memory is fast only in runs of many cache lines, and a permutation's runs lie along different
// axes on its two sides. So it goes box by box, where a box takes enough of each axis to hold long
// runs of both. It is gathered into scratch space in the source's order, and converted from there
// in the destination's.
#include "boxes.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <iterator>
#include <span>
#include <vector>

#include "buffer.hpp"
#include "tiling.hpp"

namespace crosscast::cpu {
namespace {

/// Bytes on each side: a stride, or an offset.
struct Distance {
  std::int64_t source = 0;
  std::int64_t destination = 0;
  std::int64_t scratch = 0;

  Distance plus(const Distance& stride, std::int64_t steps) const {
    return {source + steps * stride.source, destination + steps * stride.destination,
            scratch + steps * stride.scratch};
  }
};
using Side = std::int64_t Distance::*;

struct Axis {
  std::int64_t extent;
  std::int64_t stretch;  ///< How much of it a box takes.
  Distance stride;
};

/// Numbers of axes, innermost first.
using Order = std::vector<std::size_t>;

/// What all the boxes of a copy share.
struct Plan {
  Plan(const xc_copy& copy, const Converter& converter, std::int64_t volume) {
    for (std::int64_t k = copy.layout->rank; k-- > 0;) {
      written.push_back(axes.size());
      axes.push_back(
          {copy.layout->extents[k], 1, {copy.source->strides[k], copy.destination->strides[k]}});
    }
    read = written;
    std::ranges::sort(read, {}, [this](std::size_t k) {
      // An axis that only repeats the source comes last.
      return static_cast<std::uint64_t>(std::abs(axes[k].stride.source) - 1);
    });
    grow(volume);
    read_run = run_along(read, &Distance::source);
    written_run = run_along(written, &Distance::destination);
    lay_out_scratch(converter.source_size());
    std::ranges::copy_if(read, std::back_inserter(gathered),
                         [this](std::size_t k) { return k != read[0] && k != written[0]; });
    for (const Axis& axis : axes) box_count *= divide_up(axis.extent, axis.stretch);
  }

  std::vector<Axis> axes;
  Order read;
  Order written;
  Order gathered;  ///< As `read`, without the two densest, which the move kernel transposes.
  /// How many of each order's first axes make one run.
  std::size_t read_run;
  std::size_t written_run;
  std::int64_t scratch_size = 0;
  std::int64_t box_count = 1;

 private:
  /// Doubles the shorter of the two runs for as long as the box stays within so many elements.
  void grow(std::int64_t volume) {
    struct Run {
      std::int64_t bytes;
      Axis* open;  ///< The first axis that the box does not take in full.
    };
    const auto measure = [this](const Order& order, Side side) {
      Run run{std::abs(axes[order[0]].stride.*side), nullptr};
      for (std::size_t k = 0; k < order.size() && run.open == nullptr; ++k) {
        Axis& axis = axes[order[k]];
        run.bytes *= axis.stretch;
        if (axis.stretch < axis.extent) run.open = &axis;
      }
      return run;
    };
    for (std::int64_t size = 1;;) {
      const Run from = measure(read, &Distance::source);
      const Run to = measure(written, &Distance::destination);
      Axis* axis = from.bytes < to.bytes ? from.open : to.open;
      if (axis == nullptr || 2 * size > volume) return;
      size /= axis->stretch;
      axis->stretch = std::min(2 * axis->stretch, axis->extent);
      size *= axis->stretch;
    }
  }

  std::size_t run_along(const Order& order, Side side) const {
    std::size_t count = 1;
    for (; count < order.size(); ++count) {
      const Axis& inner = axes[order[count - 1]];
      if (inner.stretch < inner.extent ||
          axes[order[count]].stride.*side != inner.extent * inner.stride.*side) {
        break;
      }
    }
    return count;
  }

  /// Runs lie an odd number of cache lines apart, so that they do not crowd into a few sets.
  void lay_out_scratch(std::int64_t element_size) {
    scratch_size = element_size;
    for (std::size_t k = 0; k < axes.size(); ++k) {
      if (k >= written_run && axes[k].stretch > 1 && scratch_size >= cache_line) {
        scratch_size = (divide_up(scratch_size, cache_line) | 1) * cache_line;
      }
      axes[k].stride.scratch = scratch_size;
      scratch_size *= axes[k].stretch;
    }
  }
};

/// One box, which is smaller than the plan's at the far end of an axis. They are numbered in the
/// source's order, and the numbers wrap round.
class Box {
 public:
  Box(const Plan& plan, std::int64_t number) : axes_(plan.axes) {
    for (const std::size_t k : plan.read) {
      const Axis& axis = axes_[k];
      const std::int64_t boxes = divide_up(axis.extent, axis.stretch);
      const std::int64_t start = number % boxes * axis.stretch;
      number /= boxes;
      lengths_[k] = std::min(axis.stretch, axis.extent - start);
      corner_ = corner_.plus(axis.stride, start);
    }
    corner_.scratch = 0;
  }

  std::int64_t size(std::span<const std::size_t> along) const {
    std::int64_t size = 1;
    for (const std::size_t k : along) size *= lengths_[k];
    return size;
  }

  /// The offsets of every position on some axes.
  void list(std::span<const std::size_t> along, std::vector<Distance>& offsets) const {
    offsets.resize(size(along));
    offsets[0] = corner_;
    std::int64_t known = 1;
    for (const std::size_t k : along) {
      for (std::int64_t next = known; next < known * lengths_[k]; ++next) {
        offsets[next] = offsets[next - known].plus(axes_[k].stride, 1);
      }
      known *= lengths_[k];
    }
  }

 private:
  std::span<const Axis> axes_;
  Tiling::Position lengths_;
  Distance corner_;
};

/// One thread's work.
class Permuter {
 public:
  Permuter(const Copier& copier, const xc_copy& copy, const Plan& plan, Stores stores)
      : copier_(copier),
        plan_(plan),
        stores_(stores),
        source_(static_cast<const std::byte*>(copy.source->handle) + copy.source->offset),
        destination_(static_cast<std::byte*>(copy.destination->handle) + copy.destination->offset),
        scratch_(plan.scratch_size, 1) {}

  void gather(const Box& box) {
    const Distance& rows = plan_.axes[plan_.read[0]].stride;
    const Distance& columns = plan_.axes[plan_.written[0]].stride;
    box.list(plan_.gathered, offsets_);
    for (const Distance& offset : offsets_) {
      copier_.move_source({source_ + offset.source, rows.source, columns.source},
                          {scratch_.data() + offset.scratch, rows.scratch, columns.scratch},
                          box.size(std::span(plan_.read).first(1)),
                          box.size(std::span(plan_.written).first(1)));
    }
  }

  /// Meanwhile it asks for the next box's source, so that memory is read and written at once.
  bool write(const Box& box, const Box& next) {
    const std::span<const std::size_t> written = plan_.written;
    const std::span<const std::size_t> read = plan_.read;
    box.list(written.subspan(plan_.written_run), offsets_);
    if (stores_ != Stores::cached) next.list(read.subspan(plan_.read_run), wanted_);
    const std::int64_t length = box.size(written.first(plan_.written_run));
    const std::int64_t bytes = length * copier_.converter.destination_size();
    const std::int64_t span =
        next.size(read.first(plan_.read_run)) * plan_.axes[read[0]].stride.source;

    bool fit = true;
    std::size_t asked = 0;
    for (std::size_t run = 0; run < offsets_.size(); ++run) {
      for (; asked * offsets_.size() < (run + 1) * wanted_.size(); ++asked) {
        prefetch(source_ + wanted_[asked].source + std::min<std::int64_t>(span, 0), std::abs(span));
      }
      if (run + runs_ahead < offsets_.size()) {
        prepare(destination_ + offsets_[run + runs_ahead].destination, bytes);
      }
      fit &= copier_.converter.convert(scratch_.data() + offsets_[run].scratch,
                                       destination_ + offsets_[run].destination, length,
                                       stores_ == Stores::streamed ? stores_ : Stores::cached);
    }
    return fit;
  }

 private:
  static constexpr std::size_t runs_ahead = 4;

  /// Asks for the lines of a run of the destination that will not be streamed.
  void prepare(const std::byte* run, std::int64_t size) const {
    if (stores_ != Stores::streamed || size < shortest_streamed_run) return prefetch(run, size);
    for (const std::byte* end : {run, run + size}) {
      if (reinterpret_cast<std::uintptr_t>(end) % cache_line != 0) prefetch(end, 1);
    }
  }

  const Copier& copier_;
  const Plan& plan_;
  Stores stores_;
  const std::byte* source_;
  std::byte* destination_;
  Buffer scratch_;
  std::vector<Distance> offsets_;
  std::vector<Distance> wanted_;
};

std::int64_t traffic_of(const Converter& converter, const xc_layout& layout) {
  return position_count(layout) * (converter.source_size() + converter.destination_size());
}

}  // namespace

bool needs_boxes(const Copier& copier, const xc_copy& copy) {
  constexpr std::int64_t shortest_axis = 8;
  const xc_layout& layout = *copy.layout;
  const std::int64_t last = layout.rank - 1;
  const std::int64_t densest = densest_axis(layout, copy.source->strides);
  if (densest == last || std::min(layout.extents[densest], layout.extents[last]) < shortest_axis ||
      std::abs(copy.source->strides[densest]) > cache_line ||
      copy.destination->strides[last] != copier.converter.destination_size()) {
    return false;
  }
  // Within the caches, a tile will do, unless its rows all compete for a few of their sets.
  constexpr std::int64_t crowding_stride = 32 * cache_line;
  const std::int64_t traffic = traffic_of(copier.converter, layout);
  return copier.resources.stores_for(traffic) != Stores::cached ||
         (traffic >= 2 * copier.resources.core_cache &&
          copy.destination->strides[densest] % crowding_stride == 0);
}

bool copy_in_boxes(const Copier& copier, const xc_copy& copy) {
  const Converter& converter = copier.converter;
  // The scratch space and the next box must stay in a core's cache, though they fill it unevenly.
  const Plan plan(copy, converter, copier.resources.core_cache / 8 / converter.source_size());
  const std::int64_t traffic = traffic_of(converter, *copy.layout);
  const Stores stores = copier.resources.stores_for(traffic);
  std::atomic<bool> fit = true;
  copier.resources.share(plan.box_count, traffic, [&](std::int64_t begin, std::int64_t end) {
    Permuter permuter(copier, copy, plan, stores);
    for (std::int64_t number = begin; number < end && fit; ++number) {
      const Box box(plan, number);
      permuter.gather(box);
      if (!permuter.write(box, Box(plan, number + 1))) fit = false;
    }
    if (stores == Stores::streamed) finish_streaming();
  });
  return fit;
}

}  // namespace crosscast::cpu
