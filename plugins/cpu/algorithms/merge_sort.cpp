// A bottom-up merge sort. The comparator is a loop over arrays, so a thread runs several short
// merges side by side, and asks about the heads of all of them in one call. No branch depends on an
// answer.
#include "algorithms/merge_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "blocks.hpp"
#include "buffer.hpp"
#include "elements.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t merges_side_by_side = 16;
/// Longer merges are cut into pieces of this many keys. It is no power of two, or the pieces would
/// compete for the same sets of the cache.
constexpr std::int64_t piece_length = 1040;
/// Placing a key takes about as long as moving this many bytes.
constexpr std::int64_t cost_of_a_key = 32;

/// Two sorted ranges of positions, and where they go.
struct Merge {
  std::int64_t left;
  std::int64_t left_end;
  std::int64_t right;
  std::int64_t right_end;
  std::int64_t output;

  std::int64_t length() const { return left_end - left + right_end - right; }
};

/// Merges each pair of neighbouring runs of `width` keys.
class Round {
 public:
  Round(xc_host_loop less, std::int64_t key_size, std::int64_t count, std::int64_t width,
        const OrderedKeys& source, const OrderedKeys& destination)
      : less_(less),
        key_size_(key_size),
        count_(count),
        width_(width),
        pieces_per_pair_(divide_up(std::min(2 * width, count), piece_length)),
        pieces_(divide_up(count, 2 * width) * pieces_per_pair_),
        source_(source),
        destination_(destination) {}

  void run(const Resources& resources) {
    if (pieces_per_pair_ > 1) find_cuts(resources);
    resources.parallel_for(divide_up(pieces_, merges_side_by_side), count_ * cost_of_a_key,
                           [&](std::int64_t begin, std::int64_t end) {
                             with_size(key_size_, [&](auto size) {
                               merge_batches(begin, end, size, {resources, 32});
                             });
                           });
  }

 private:
  Merge pair_of(std::int64_t piece) const {
    const std::int64_t first = piece / pieces_per_pair_ * 2 * width_;
    const std::int64_t middle = std::min(first + width_, count_);
    return {first, middle, middle, std::min(middle + width_, count_), first};
  }

  /// How many of its pair's keys precede a piece.
  std::int64_t start_of(std::int64_t piece, const Merge& pair) const {
    return std::min(piece % pieces_per_pair_ * piece_length, pair.length());
  }

  /// How many of the first `taken` keys of a merge come from the left.
  std::int64_t search_cut(const Merge& pair, std::int64_t taken) const {
    std::int64_t low = std::max<std::int64_t>(taken - (pair.right_end - pair.right), 0);
    std::int64_t high = std::min(taken, pair.left_end - pair.left);
    while (low < high) {
      const std::int64_t middle = std::midpoint(low, high);
      const std::array<void*, 2> keys{source_.keys + (pair.right + taken - middle - 1) * key_size_,
                                      source_.keys + (pair.left + middle) * key_size_};
      bool is_right_first = false;
      less_(1, keys.data(), &is_right_first);
      is_right_first ? high = middle : low = middle + 1;
    }
    return low;
  }

  void find_cuts(const Resources& resources) {
    cuts_.resize(pieces_);
    resources.parallel_for(pieces_, count_, [this](std::int64_t begin, std::int64_t end) {
      for (std::int64_t piece = begin; piece < end; ++piece) {
        const Merge pair = pair_of(piece);
        cuts_[piece] = search_cut(pair, start_of(piece, pair));
      }
    });
    // An inconsistent comparator can give cuts that cross, which would lose keys and repeat others.
    for (std::int64_t piece = 0; piece < pieces_; ++piece) {
      if (piece % pieces_per_pair_ == 0) continue;
      const Merge pair = pair_of(piece);
      const std::int64_t previous = cuts_[piece - 1];
      cuts_[piece] = std::clamp(cuts_[piece], previous,
                                previous + start_of(piece, pair) - start_of(piece - 1, pair));
    }
  }

  Merge merge_of(std::int64_t piece) const {
    const Merge pair = pair_of(piece);
    if (pieces_per_pair_ == 1) return pair;
    const std::int64_t start = start_of(piece, pair);
    Merge part = pair;
    part.left += cuts_[piece];
    part.right += start - cuts_[piece];
    part.output += start;
    if ((piece + 1) % pieces_per_pair_ != 0) {
      part.left_end = pair.left + cuts_[piece + 1];
      part.right_end = pair.right + start_of(piece + 1, pair) - cuts_[piece + 1];
    }
    return part;
  }

  template <class Size>
  void merge_batches(std::int64_t begin, std::int64_t end, Size size, InterruptPoll poll) const {
    const Buffer heads(2 * merges_side_by_side, size);
    for (std::int64_t batch = begin; batch < end; ++batch) {
      std::array<Merge, merges_side_by_side> merges;
      const std::int64_t first = batch * merges_side_by_side;
      const std::int64_t count = std::min(merges_side_by_side, pieces_ - first);
      for (std::int64_t k = 0; k < count; ++k) merges[k] = merge_of(first + k);

      // All go on for as long as the shortest lasts. Nearly always they are equally long.
      for (std::span active = std::span(merges).first(count); !active.empty();) {
        advance(active, std::ranges::min(active, {}, &Merge::length).length(), heads.data(), size,
                poll);
        const auto finished = std::ranges::remove(active, 0, &Merge::length);
        active = active.first(active.size() - finished.size());
      }
    }
  }

  template <class Size>
  void advance(std::span<Merge> merges, std::int64_t steps, std::byte* heads, Size size,
               InterruptPoll& poll) const {
    const OrderedKeys source = source_;
    const OrderedKeys destination = destination_;
    const std::int64_t last = count_ - 1;
    std::byte* const lefts = heads;
    std::byte* const rights = heads + merges_side_by_side * size;
    const std::array<void*, 2> arguments{rights, lefts};
    std::array<std::uint8_t, merges_side_by_side> is_right_less;
    for (; steps > 0; --steps) {
      poll();
      // The head of a range that has run out is some other key, and the answer does not count.
      for (std::size_t k = 0; k < merges.size(); ++k) {
        std::memcpy(lefts + k * size, source.keys + std::min(merges[k].left, last) * size, size);
        std::memcpy(rights + k * size, source.keys + std::min(merges[k].right, last) * size, size);
      }
      less_(std::ssize(merges), arguments.data(), is_right_less.data());
      for (std::size_t k = 0; k < merges.size(); ++k) {
        Merge& merge = merges[k];
        const std::int64_t takes_right =
            std::int64_t{merge.left == merge.left_end} |
            (std::int64_t{merge.right < merge.right_end} & is_right_less[k]);
        const std::int64_t from = merge.left + ((merge.right - merge.left) & -takes_right);
        merge.left += 1 - takes_right;
        merge.right += takes_right;
        const std::int64_t to = merge.output++;
        std::memcpy(destination.keys + to * size, source.keys + from * size, size);
        if (source.positions != nullptr) destination.positions[to] = source.positions[from];
      }
    }
  }

  xc_host_loop less_;
  std::int64_t key_size_;
  std::int64_t count_;
  std::int64_t width_;
  std::int64_t pieces_per_pair_;
  std::int64_t pieces_;
  OrderedKeys source_;
  OrderedKeys destination_;
  std::vector<std::int64_t> cuts_;  ///< For each piece, the keys of its left run that precede it.
};

}  // namespace

void merge_sort(const Resources& resources, xc_host_loop less, std::int64_t key_size,
                std::int64_t count, const std::byte* keys, const OrderedKeys& sorted) {
  const bool has_positions = sorted.positions != nullptr;
  const Buffer spare_keys(count, key_size);
  const Buffer spare_positions(has_positions ? count : 0, sizeof(std::int64_t));
  OrderedKeys source = sorted;
  OrderedKeys destination{spare_keys.data(),
                          has_positions ? spare_positions.data<std::int64_t>() : nullptr};
  // So that the last round ends in `sorted`.
  if (std::bit_width(static_cast<std::uint64_t>(count - 1)) % 2 != 0) {
    std::swap(source, destination);
  }
  resources.parallel_for(count, 2 * count * key_size, [&](std::int64_t begin, std::int64_t end) {
    std::memcpy(source.keys + begin * key_size, keys + begin * key_size, (end - begin) * key_size);
    if (has_positions) std::iota(source.positions + begin, source.positions + end, begin);
  });

  for (std::int64_t width = 1; width < count; width *= 2) {
    Round(less, key_size, count, width, source, destination).run(resources);
    std::swap(source, destination);
  }
}

}  // namespace crosscast::cpu
