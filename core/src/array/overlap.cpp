#include "array/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <tuple>

namespace crosscast::detail {
namespace {

/// Where a storage starts, in one of the ranges of bytes that it can be seen in.
struct Address {
  /// Tells ranges apart: that of a container's addresses, of a file, or behind an opaque handle.
  using Range = std::tuple<const void*, std::uint64_t, std::uint64_t>;

  Range range;
  std::int64_t start = 0;
};

/// Calls `visit` with each, a file's first.
template <class Visit>
void for_each_address(Storage& storage, const Visit& visit) {
  if (storage.is_constant()) return visit(Address{{&storage, 0, 0}});
  if (const auto& mapped = storage.file_position()) {
    visit(Address{{nullptr, mapped->file.first, mapped->file.second}, mapped->offset});
  }
  const MemorySpace& memory_space = storage.memory_space();
  for (const ContainerView& view : memory_space.container->views) {
    const auto handle = reinterpret_cast<std::intptr_t>(
        view.apply(memory_space.device_handle(), storage.memory_without_waiting().handle));
    // Two devices may give out equal handles for different memory.
    visit(view.as->addressed ? Address{{view.as, 0, 0}, handle}
                             : Address{{view.as, handle, storage.device()->index()}});
  }
}

/// How far `b`'s storage starts after `a`'s, if the two can share bytes at all.
std::optional<std::int64_t> distance_between(Storage& a, Storage& b) {
  if (&a == &b) return 0;
  std::optional<std::int64_t> distance;
  for_each_address(a, [&](const Address& first) {
    for_each_address(b, [&](const Address& second) {
      if (!distance && first.range == second.range) distance = second.start - first.start;
    });
  });
  return distance;
}

/// Looks for two positions whose offsets are less than an element apart, by choosing the difference
/// between them on one axis after another, from the largest stride down.
class CollisionSearch {
 public:
  explicit CollisionSearch(const ArrayState& array) : space_(array.shape, 1) {
    space_.set_operand(0, array.strides);
    space_.simplify(0);
    reach_[space_.rank()] = array.dtype.size() - 1;
    for (int k = space_.rank(); k-- > 0;) {
      reach_[k] = reach_[k + 1] + (space_.extent(k) - 1) * stride(k);
    }
  }

  /// Requires more than one element.
  bool run() { return space_.revisits(0) || search(0, 0, /*differs=*/false); }

 private:
  std::int64_t stride(int k) const { return space_.strides(0)[k]; }

  bool search(int k, std::int64_t distance, bool differs) {
    if (k == space_.rank()) return differs;
    // Only steps that the inner axes could make up for. By symmetry, the first is forward.
    const std::int64_t most = space_.extent(k) - 1;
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

  IterationSpace space_;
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

/// An array in one range of bytes.
struct Member {
  std::size_t number;
  const ArrayState* array;
  std::int64_t origin;   ///< Of its element at index zero.
  ByteRange bytes = {};  ///< By which it was last sorted.
};
using Members = std::span<Member>;

/// Gives each member the bytes that it keeps to in every period, which start at the first member's
/// lowest byte. Returns false if one of them runs over a period's end.
bool fold_onto_period(Members members, std::int64_t period) {
  const std::int64_t start = members.front().origin + members.front().array->reach.begin;
  return std::ranges::all_of(members, [&](Member& member) {
    const ByteRange within = reach_within(period, *member.array);
    const std::int64_t begin = ((member.origin + within.begin - start) % period + period) % period;
    member.bytes = {begin, begin + within.size()};
    return within.size() <= period - begin;
  });
}

/// Sorts the members by their bytes, and cuts the list wherever none reaches across.
std::vector<Members> cut_at_gaps(Members members) {
  std::ranges::sort(members, {}, [](const Member& member) { return member.bytes.begin; });
  std::vector<Members> parts;
  for (auto first = members.begin(), last = first; first != members.end(); first = last) {
    std::int64_t end = first->bytes.end;
    for (++last; last != members.end() && last->bytes.begin < end; ++last) {
      end = std::max(end, last->bytes.end);
    }
    parts.emplace_back(first, last);
  }
  return parts;
}

/// Separates members whose bytes lie apart, as a matrix's rows do, or interleave, as its columns
/// do.
void add_groups(Members members, std::vector<std::vector<std::size_t>>& groups) {
  if (members.size() < 2) return;
  for (Member& member : members) {
    const ByteRange& reach = member.array->reach;
    member.bytes = {member.origin + reach.begin, member.origin + reach.end};
  }
  std::vector<Members> parts = cut_at_gaps(members);
  const ArrayState& latest = *std::ranges::max(members, {}, &Member::number).array;
  for (const std::int64_t stride : latest.strides) {
    if (parts.size() == 1 && stride != 0 && fold_onto_period(members, std::abs(stride))) {
      parts = cut_at_gaps(members);
    }
  }
  if (parts.size() > 1) {
    for (const Members part : parts) add_groups(part, groups);
    return;
  }
  std::vector<std::size_t>& group = groups.emplace_back();
  for (const Member& member : members) group.push_back(member.number);
  std::ranges::sort(group);
}

/// Whether each keeps to its own part of every row.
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

}  // namespace

std::vector<std::vector<std::size_t>> overlap_groups(std::span<const ArrayState* const> arrays) {
  std::map<Address::Range, std::vector<Member>> ranges;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (arrays[k] == nullptr) continue;
    for_each_address(*arrays[k]->storage, [&](const Address& address) {
      ranges[address.range].push_back({k, arrays[k], address.start + arrays[k]->offset});
    });
  }
  std::vector<std::vector<std::size_t>> groups;
  for (auto& [range, members] : ranges) add_groups(members, groups);
  return groups;
}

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

Overlap overlap_of_elements(const ArrayState& a, const ArrayState& b) {
  const Overlap overlap = overlap_of(a, b);
  return overlap == Overlap::possible && interleave(a, b) ? Overlap::none : overlap;
}

bool may_share_bytes(const Array& a, const Array& b) {
  return a.size() > 0 && b.size() > 0 &&
         overlap_of_elements(state_of(a), state_of(b)) != Overlap::none;
}

bool overlaps_itself(const ArrayState& array) {
  return !array.contiguous && CollisionSearch(array).run();
}

}  // namespace crosscast::detail
