// Moves the elements of one view into another, minding where the two overlap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "crosscast/view/detail/copy_walk.hpp"
#include "crosscast/view/detail/failure.hpp"
#include "crosscast/view/detail/layout.hpp"

namespace crosscast::detail::typed {

/// Joins runs of elements that follow one another on both sides, and hands them to a memcpy.
template <class T, class Memcpy>
class RunJoiner {
 public:
  CROSSCAST_HOST_DEVICE RunJoiner(Memcpy& copy_bytes, std::int64_t longest)
      : copy_bytes_(copy_bytes), longest_(longest) {}

  CROSSCAST_HOST_DEVICE void add(const T* source, T* destination, std::int64_t count) {
    const bool follows = source == source_ + count_ && destination == destination_ + count_;
    if (!follows || count_ + count > longest_) {
      flush();
      source_ = source;
      destination_ = destination;
    }
    count_ += count;
  }

  CROSSCAST_CALLS_EITHER_SIDE
  CROSSCAST_HOST_DEVICE void flush() {
    if (count_ == 0) return;
    copy_bytes_(static_cast<void*>(destination_), static_cast<const void*>(source_),
                static_cast<std::size_t>(count_) * sizeof(T));
    count_ = 0;
  }

 private:
  Memcpy& copy_bytes_;
  std::int64_t longest_;
  const T* source_ = nullptr;
  T* destination_ = nullptr;
  std::int64_t count_ = 0;
};

/// One copy between two non-empty views of the same shape.
template <class T, int Rank>
class Copier {
 public:
  CROSSCAST_HOST_DEVICE constexpr Copier(const T* source, const Layout<Rank>& from, T* destination,
                                         const Layout<Rank>& to)
      : source_(source), destination_(destination), from_(from), to_(to), walk_(from, to) {}

  /// Orders the walk so that no element is overwritten before it is read. Returns false if it
  /// knows of no such order.
  CROSSCAST_HOST_DEVICE bool order_for_overlap() {
    constexpr auto size = static_cast<std::int64_t>(sizeof(T));
    const auto shift = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(destination_) -
                                                 reinterpret_cast<std::uintptr_t>(source_));
    const bool apart = shift >= (from_.highest() - to_.lowest() + 1) * size ||
                       shift <= (from_.lowest() - to_.highest() - 1) * size;
    if (apart) return true;
    if (!walk_.has_equal_strides() || !to_.is_nested() || shift % size != 0) return false;
    if (shift > 0) walk_.reverse();
    clearance_ = greater(shift, -shift) / size;
    return true;
  }

  CROSSCAST_HOST_DEVICE constexpr void assign() const {
    if (clearance_ == 0) return;
    const auto row = walk_.row();
    walk_.for_each_row([&](std::int64_t from, std::int64_t to) {
#ifndef __CUDA_ARCH__
      if (row.source_stride == 1 && row.destination_stride == 1 && !std::is_constant_evaluated()) {
        std::memmove(destination_ + to, source_ + from, row.extent * sizeof(T));
        return;
      }
#endif
      for (std::int64_t i = 0; i < row.extent; ++i) {
        destination_[to + i * row.destination_stride] = source_[from + i * row.source_stride];
      }
    });
  }

  /// Reads the whole source before it writes, which is right for any overlap.
  CROSSCAST_HOST_DEVICE constexpr void assign_through_scratch() const {
    const Layout<Rank> dense{to_.shape, Strides<Rank>::row_major(to_.shape)};
    // Kernels and constant expressions have no smart pointer, and nothing below can throw.
    T* scratch = new T[to_.shape.size()];
    Copier(source_, from_, scratch, dense).assign();
    Copier(scratch, dense, destination_, to_).assign();
    delete[] scratch;
  }

  template <class Memcpy>
  CROSSCAST_HOST_DEVICE void call(Memcpy& copy_bytes) const {
    if (clearance_ == 0) return;
    const auto row = walk_.row();
    const bool gapless =
        row.source_stride == row.destination_stride && magnitude(row.source_stride) == 1;
    const std::int64_t piece = gapless ? lesser(row.extent, clearance_) : 1;
    RunJoiner<T, Memcpy> runs(copy_bytes, clearance_);
    walk_.for_each_row([&](std::int64_t from, std::int64_t to) {
      for (std::int64_t done = 0; done < row.extent; done += piece) {
        const std::int64_t count = lesser(piece, row.extent - done);
        const std::int64_t lowest = row.destination_stride > 0 ? done : done + count - 1;
        runs.add(source_ + (from + lowest * row.source_stride),
                 destination_ + (to + lowest * row.destination_stride), count);
      }
    });
    runs.flush();
  }

  [[noreturn]] CROSSCAST_HOST_DEVICE void refuse_overlap() const {
    fail("cannot copy shape ", to_.shape, " from strides ", from_.strides, " to strides ",
         to_.strides, " in place: the views' memory overlaps; copy through a third view");
  }

 private:
  const T* source_;
  T* destination_;
  Layout<Rank> from_;
  Layout<Rank> to_;
  CopyWalk<Rank> walk_;
  /// The longest run that cannot overlap its own source. Zero if the views are the same.
  std::int64_t clearance_ = largest<std::int64_t>;
};

}  // namespace crosscast::detail::typed
