// A long input is dealt into buckets that fit a core's cache, along bounds that a sample gives,
// since the leading bits of real keys are far from uniform. Each bucket is then sorted digit by
// digit, or with vectors if its items are plain words.
#include "algorithms/radix_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "blocks.hpp"
#include "buffer.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t longest_insertion = 32;
constexpr int widest_digit = 11;

constexpr std::int64_t bucket_bytes = 128 << 10;
/// Anything longer is dealt out, or dealt out again.
constexpr std::int64_t longest_run_bytes = 3 * bucket_bytes;
/// Writing to more places at once would overwhelm the caches.
constexpr std::int64_t most_buckets = 1024;
/// Only keys that were made to mislead the sample get further.
constexpr int deepest_deal = 5;

/// Sorting takes about as long as moving this many bytes for each item.
constexpr std::int64_t cost_of_an_item = 32;

template <std::unsigned_integral Word>
Word key_of(Word word) {
  return word;
}
template <class Word>
Word key_of(const Placed<Word>& item) {
  return item.key;
}
constexpr auto by_key = [](const auto& a, const auto& b) { return key_of(a) < key_of(b); };

template <class Item>
using Key = decltype(key_of(Item()));

int width_of(std::uint64_t number) { return static_cast<int>(std::bit_width(number)); }

template <class Item>
std::pair<Key<Item>, Key<Item>> range_of(std::span<Item> items) {
  Key<Item> low = key_of(items.front());
  Key<Item> high = low;
  for (const Item& item : items) {
    low = std::min(low, key_of(item));
    high = std::max(high, key_of(item));
  }
  return {low, high};
}

template <class Item>
void insertion_sort(std::span<Item> items) {
  for (std::size_t k = 1; k < items.size(); ++k) {
    const Item item = items[k];
    std::size_t hole = k;
    for (; hole > 0 && by_key(item, items[hole - 1]); --hole) items[hole] = items[hole - 1];
    items[hole] = item;
  }
}

/// Orders the items by one digit of how far their keys are above `low`.
template <class Item>
void sort_by_digit(std::span<Item> items, Item* sorted, Key<Item> low, int shift, int width) {
  const std::size_t mask = (std::size_t{1} << width) - 1;
  const auto digit = [=](const Item& item) {
    return static_cast<Key<Item>>(key_of(item) - low) >> shift & mask;
  };
  std::array<std::uint32_t, 1 << widest_digit> places;
  std::fill_n(places.begin(), mask + 1, 0);
  for (const Item& item : items) ++places[digit(item)];
  std::exclusive_scan(places.begin(), places.begin() + mask + 1, places.begin(), std::uint32_t{0});
  for (const Item item : items) sorted[places[digit(item)]++] = item;
}

/// Gives the sorted items, which are in either place.
template <class Item>
std::span<Item> sort_run(std::span<Item> items, Item* spare) {
  if (std::ssize(items) <= longest_insertion) {
    insertion_sort(items);
    return items;
  }
  if constexpr (std::is_integral_v<Item> && sizeof(Item) > 1) {
    // Equal words cannot be told apart, so Highway's quicksort need not be stable.
    static thread_local const hwy::Sorter quicksort;
    quicksort(items.data(), items.size(), hwy::SortAscending());
    return items;
  }
  const auto [low, high] = range_of(items);
  const int bits = width_of(high - low);
  const int widest = std::min(width_of(items.size()), widest_digit);
  // Two digits tell nearly all long keys apart, and the few ties are then sorted on their own.
  const int ignored = bits <= 3 * widest ? 0 : bits - 2 * widest;
  for (int shift = ignored; shift < bits;) {
    const auto width = static_cast<int>(divide_up(bits - shift, divide_up(bits - shift, widest)));
    sort_by_digit(items, spare, low, shift, width);
    items = {std::exchange(spare, items.data()), items.size()};
    shift += width;
  }
  if (ignored == 0) return items;

  const auto are_tied = [ignored, base = low](const Item& a, const Item& b) {
    return (key_of(a) - base) >> ignored == (key_of(b) - base) >> ignored;
  };
  for (auto end = items.begin();;) {
    const auto first = std::adjacent_find(end, items.end(), are_tied);
    if (first == items.end()) return items;
    end = std::find_if_not(first, items.end(), [&](const Item& b) { return are_tied(*first, b); });
    const std::span<Item> ties = sort_run(std::span(first, end), spare);
    if (ties.data() == spare) std::ranges::copy(ties, first);
  }
}

/// Which bucket a key belongs in. The range of a sample is cut into equal cells, and neighbouring
/// cells are grouped by how much of the sample they hold.
template <class Item>
class Buckets {
 public:
  Buckets(const ReadItems<Item>& read, std::int64_t count) {
    constexpr std::int64_t samples_per_bucket = 16;
    const std::int64_t wanted =
        std::min<std::int64_t>(count * sizeof(Item) / bucket_bytes, most_buckets);
    std::vector<Item> sample = take_sample(read, count, wanted * samples_per_bucket);

    // The range is one wider at both ends, so that a key which fills the sample gets its own cell.
    const auto [low, high] = range_of(std::span(sample));
    low_ = low == 0 ? low : low - 1;
    high_ = high == std::numeric_limits<Key<Item>>::max() ? high : high + 1;
    const int cell_bits = std::min(width_of(wanted) + 8, 16);
    shift_ = std::max(width_of(high_ - low_) - cell_bits, 0);

    bucket_of_cell_.resize(cell_of(high_) + 1);
    for (const Item& item : sample) ++bucket_of_cell_[cell_of(key_of(item))];
    std::int64_t load = 0;
    for (std::uint16_t& entry : bucket_of_cell_) {
      load += entry;
      if (load > samples_per_bucket) {
        load = entry;
        ++size_;
      }
      entry = static_cast<std::uint16_t>(size_ - 1);
    }
  }

  std::int64_t size() const { return size_; }

  /// Calls `visit(item, bucket)` on the items from `begin` up to `end`, in order.
  template <class Visit>
  void for_each(InterruptPoll poll, const ReadItems<Item>& read, std::int64_t begin,
                std::int64_t end, const Visit& visit) const {
    constexpr std::int64_t batch = 256;
    std::array<Item, batch> items;
    std::array<std::uint32_t, batch> cells;
    const std::uint16_t* bucket_of_cell = bucket_of_cell_.data();
    for (; begin < end; begin += batch) {
      poll();
      const std::int64_t count = std::min(batch, end - begin);
      read(begin, std::span(items).first(count));
      for (std::int64_t k = 0; k < count; ++k) cells[k] = cell_of(key_of(items[k]));
      for (std::int64_t k = 0; k < count; ++k) visit(items[k], bucket_of_cell[cells[k]]);
    }
  }

 private:
  /// One item from each of `size` equal ranges, at places that no period is likely to match.
  static std::vector<Item> take_sample(const ReadItems<Item>& read, std::int64_t count,
                                       std::int64_t size) {
    constexpr std::int64_t large_prime = 2654435761;
    const std::int64_t spacing = count / size;
    std::vector<Item> sample(size);
    for (std::int64_t k = 0; k < size; ++k) {
      read(k * spacing + k * large_prime % spacing, std::span(&sample[k], 1));
    }
    return sample;
  }

  std::uint32_t cell_of(Key<Item> key) const {
    return static_cast<std::uint32_t>((std::min(std::max(key, low_), high_) - low_) >> shift_);
  }

  Key<Item> low_;
  Key<Item> high_;
  int shift_;
  std::vector<std::uint16_t> bucket_of_cell_;
  std::int64_t size_ = 1;
};

/// The first few items would otherwise fault in a page for every bucket, with no pause in which to
/// be interrupted. It writes over some of the bytes.
void touch_pages(const Resources& resources, std::span<std::byte> bytes) {
  constexpr std::int64_t huge_page = 2 << 20;
  resources.parallel_for(std::ssize(bytes) / huge_page, std::ssize(bytes),
                         [&](std::int64_t begin, std::int64_t end) {
                           for (std::int64_t page = begin; page < end; ++page) {
                             resources.stop_if_interrupted();
                             bytes[page * huge_page] = {};
                           }
                         });
}

/// Fills `space` bucket by bucket, keeping the order within each. Gives their bounds.
template <class Item>
std::vector<std::int64_t> deal(const Resources& resources, const ReadItems<Item>& read,
                               std::span<Item> space) {
  const std::int64_t count = std::ssize(space);
  const Buckets<Item> buckets(read, count);
  const std::int64_t parts = 4 * std::int64_t{resources.workers.count()};
  const std::int64_t part_length = divide_up(count, parts);
  // For each part of the input and each bucket: how many items, and later where the next one goes.
  std::vector<std::vector<std::int64_t>> places(parts, std::vector<std::int64_t>(buckets.size()));
  const auto for_each_item = [&](const auto& visit) {
    resources.parallel_for(
        parts, count * cost_of_an_item, [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t part = begin; part < end; ++part) {
            buckets.for_each({resources, 64}, read, part * part_length,
                             std::min(count, (part + 1) * part_length),
                             [visit, own = places[part].data()](Item item, std::size_t bucket) {
                               visit(item, own[bucket]);
                             });
          }
        });
  };

  for_each_item([](Item /*item*/, std::int64_t& seen) { ++seen; });
  std::vector<std::int64_t> bounds{0};
  for (std::int64_t bucket = 0; bucket < buckets.size(); ++bucket) {
    std::int64_t end = bounds.back();
    for (std::vector<std::int64_t>& own : places) end += std::exchange(own[bucket], end);
    bounds.push_back(end);
  }
  touch_pages(resources, std::as_writable_bytes(space));
  for_each_item([items = space.data()](Item item, std::int64_t& place) {
    Item* destination = items + place++;
    *destination = item;
    __builtin_prefetch(reinterpret_cast<std::byte*>(destination) + cache_line, /*for writing*/ 1);
  });
  return bounds;
}

template <class Item>
class Sorter {
 public:
  Sorter(const Resources& resources, const WriteItems<Item>& write)
      : resources_(resources), write_(write) {}

  /// The sorted items are written from position `first` on.
  void sort(const ReadItems<Item>& read, std::span<Item> space, std::int64_t first,
            int depth) const {
    if (std::ssize(space) <= longest_run) {
      read(0, space);
      return write_(first, sort_run(space, Buffer(std::ssize(space), sizeof(Item)).data<Item>()));
    }
    const std::vector<std::int64_t> bounds = deal(resources_, read, space);
    const auto sort_buckets = [&](std::int64_t begin, std::int64_t end) {
      const Buffer spare(longest_run, sizeof(Item));
      for (std::int64_t k = begin; k < end; ++k) {
        resources_.stop_if_interrupted();
        const std::span<Item> bucket = space.subspan(bounds[k], bounds[k + 1] - bounds[k]);
        if (std::ssize(bucket) <= longest_run) {
          write_(first + bounds[k], sort_run(bucket, spare.data<Item>()));
        } else {
          sort_long_bucket(bucket, first + bounds[k], depth + 1);
        }
      }
    };
    resources_.parallel_for(std::ssize(bounds) - 1, std::ssize(space) * cost_of_an_item,
                            sort_buckets);
  }

 private:
  static constexpr std::int64_t longest_run = longest_run_bytes / sizeof(Item);

  void sort_long_bucket(std::span<Item> bucket, std::int64_t first, int depth) const {
    if (std::ranges::is_sorted(bucket, by_key)) return write_(first, bucket);
    if (depth == deepest_deal) {
      std::ranges::stable_sort(bucket, by_key);
      return write_(first, bucket);
    }
    const auto read = [bucket](std::int64_t position, std::span<Item> items) {
      std::ranges::copy(bucket.subspan(position, items.size()), items.begin());
    };
    const Buffer space(std::ssize(bucket), sizeof(Item));
    sort(read, {space.data<Item>(), bucket.size()}, first, depth);
  }

  const Resources& resources_;
  const WriteItems<Item>& write_;
};

}  // namespace

template <class Item>
void radix_sort(const Resources& resources, const ReadItems<Item>& read, std::span<Item> space,
                const WriteItems<Item>& write) {
  Sorter<Item>(resources, write).sort(read, space, 0, 0);
}

template <class Item>
void radix_sort_rows(const Resources& resources, const ReadItems<Item>& read, std::int64_t rows,
                     std::int64_t length, const WriteItems<Item>& write) {
  if (length * std::int64_t{sizeof(Item)} > longest_run_bytes) {
    const Buffer space(length, sizeof(Item));
    for (std::int64_t start = 0; start < rows * length; start += length) {
      const auto read_row = [&](std::int64_t first, std::span<Item> items) {
        read(start + first, items);
      };
      Sorter<Item>(resources, write)
          .sort(read_row, std::span(space.data<Item>(), length), start, 0);
    }
    return;
  }

  const std::int64_t batch = divide_up(1024, length);  // In rows.
  resources.parallel_for(
      rows, rows * length * cost_of_an_item, [&](std::int64_t begin, std::int64_t end) {
        const Buffer space((batch + 1) * length, sizeof(Item));
        Item* spare = space.data<Item>() + batch * length;
        for (; begin < end; begin += batch) {
          resources.stop_if_interrupted();
          const std::span items(space.data<Item>(), std::min(batch, end - begin) * length);
          read(begin * length, items);
          for (std::size_t start = 0; start < items.size(); start += length) {
            const std::span<Item> sorted = sort_run(items.subspan(start, length), spare);
            if (sorted.data() == spare) std::ranges::copy(sorted, &items[start]);
          }
          write(begin * length, items);
        }
      });
}

#define CROSSCAST_INSTANTIATE(Item)                                                     \
  template void radix_sort(const Resources&, const ReadItems<Item>&, std::span<Item>,   \
                           const WriteItems<Item>&);                                    \
  template void radix_sort_rows(const Resources&, const ReadItems<Item>&, std::int64_t, \
                                std::int64_t, const WriteItems<Item>&)
CROSSCAST_INSTANTIATE(std::uint8_t);
CROSSCAST_INSTANTIATE(std::uint16_t);
CROSSCAST_INSTANTIATE(std::uint32_t);
CROSSCAST_INSTANTIATE(std::uint64_t);
CROSSCAST_INSTANTIATE(Placed<std::uint32_t>);
CROSSCAST_INSTANTIATE(Placed<std::uint64_t>);
#undef CROSSCAST_INSTANTIATE

}  // namespace crosscast::cpu
