#include "algorithms/counting_sort.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "blocks.hpp"

namespace crosscast::cpu {
namespace {

/// Counting a key takes about as long as moving this many bytes.
constexpr std::int64_t cost_of_a_key = 8;
/// The keys between one look for an interruption and the next.
constexpr std::int64_t chunk = 1 << 18;

/// How often each of a few keys occurs: a hash table that stays nearly empty.
template <class Word>
class KeyCounts {
 public:
  /// Every slot starts with one real key, so that none needs a mark for being empty.
  explicit KeyCounts(Word first) : keys_(slots, first), counts_(slots), filler_(first) {}

  /// Returns false if there are too many distinct keys.
  bool add(std::span<const Word> keys) {
    // Neighbours have different counters, so that equal ones do not wait for one another.
    std::size_t at = 0;
    for (; at + ways <= keys.size(); at += ways) {
#pragma GCC unroll 4
      for (std::size_t way = 0; way < ways; ++way) {
        if (!add(keys[at + way], way)) return false;
      }
    }
    return std::ranges::all_of(keys.subspan(at), [this](Word key) { return add(key, 0); });
  }

  /// Calls `visit(key, count)`, perhaps several times for a key.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const std::int64_t count =
          counts_[slot][0] + counts_[slot][1] + counts_[slot][2] + counts_[slot][3];
      if (count > 0) visit(keys_[slot], count);
    }
  }

 private:
  static constexpr std::size_t ways = 4;
  static constexpr int slot_bits = sizeof(Word) == 1 ? 8 : 11;
  static constexpr std::size_t slots = 1 << slot_bits;
  static constexpr int most_keys = 256;

  static std::size_t slot_of(Word key) {
    if constexpr (sizeof(Word) == 1) return key;
    return key * std::uint64_t{0x9E37'79B9'7F4A'7C15} >> (64 - slot_bits);
  }

  bool add(Word key, std::size_t way) {
    std::size_t slot = slot_of(key);
    if (keys_[slot] != key) [[unlikely]] {
      const auto is_free = [&] { return keys_[slot] == filler_ && slot != slot_of(filler_); };
      while (keys_[slot] != key && !is_free()) slot = (slot + 1) % slots;
      if (keys_[slot] != key && ++distinct_ > most_keys) return false;
      keys_[slot] = key;
    }
    ++counts_[slot][way];
    return true;
  }

  std::vector<Word> keys_;
  std::vector<std::array<std::int64_t, ways>> counts_;
  Word filler_;
  int distinct_ = 1;
};

/// Calls `body(part, first, length)` on chunks of `count` keys, each part's in order.
template <class Body>
void for_each_stretch(const Resources& resources, std::int64_t parts, std::int64_t count,
                      const Body& body) {
  const std::int64_t part_length = divide_up(count, parts);
  resources.parallel_for(parts, count * cost_of_a_key, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t part = begin; part < end; ++part) {
      const std::int64_t last = std::min(count, (part + 1) * part_length);
      for (std::int64_t first = part * part_length; first < last; first += chunk) {
        resources.stop_if_interrupted();
        body(part, first, std::min(chunk, last - first));
      }
    }
  });
}

}  // namespace

template <class Word>
bool sort_few_values(const Resources& resources, std::span<const Word> keys, Word* sorted,
                     const std::function<Word(Word)>& rank) {
  constexpr std::int64_t fewest_keys = sizeof(Word) == 1 ? 1 << 10 : 1 << 15;
  const std::int64_t count = std::ssize(keys);
  if (count < fewest_keys) return false;
  const std::int64_t parts =
      std::min<std::int64_t>(resources.workers.count(), divide_up(count, 1 << 15));
  std::vector<KeyCounts<Word>> tables(parts, KeyCounts<Word>(keys[0]));
  std::atomic<bool> are_few = true;
  for_each_stretch(resources, parts, count,
                   [&](std::int64_t part, std::int64_t first, std::int64_t length) {
                     if (are_few && !tables[part].add(keys.subspan(first, length))) are_few = false;
                   });
  if (!are_few) return false;

  std::map<std::pair<Word, Word>, std::int64_t> by_rank;
  for (const KeyCounts<Word>& table : tables)
    table.for_each([&](Word key, std::int64_t times) { by_rank[{rank(key), key}] += times; });
  for_each_stretch(resources, parts, count,
                   [&](std::int64_t /*part*/, std::int64_t first, std::int64_t length) {
                     std::int64_t end = 0;
                     for (const auto& [ranked, times] : by_rank) {
                       const std::int64_t from = std::max(std::exchange(end, end + times), first);
                       const std::int64_t to = std::min(end, first + length);
                       if (from < to) std::fill(sorted + from, sorted + to, ranked.second);
                     }
                   });
  return true;
}

template <class Word>
bool find_order_by_counting(const Resources& resources, std::span<const Word> keys,
                            std::int64_t* positions, const std::function<Word(Word)>& rank) {
  constexpr std::int64_t values = std::int64_t{std::numeric_limits<Word>::max()} + 1;
  // With more keys than this, 65,536 places to write to would overwhelm the caches.
  constexpr std::int64_t most_keys =
      sizeof(Word) == 1 ? std::numeric_limits<std::uint32_t>::max() : 1 << 20;
  const std::int64_t count = std::ssize(keys);
  if (count < 2 * values || count > most_keys) return false;
  std::vector<Word> ranks(values);
  for (std::int64_t key = 0; key < values; ++key) ranks[key] = rank(static_cast<Word>(key));

  // For each part and each rank: how many keys, and later where the next one goes.
  const std::int64_t parts = std::min<std::int64_t>(resources.workers.count(), count / values);
  std::vector<std::uint32_t> places(parts * values);
  const auto for_each_key = [&](const auto& visit) {
    for_each_stretch(resources, parts, count,
                     [&](std::int64_t part, std::int64_t first, std::int64_t length) {
                       std::uint32_t* const own = &places[part * values];
                       for (std::int64_t at = first; at < first + length; ++at)
                         visit(at, own[ranks[keys[at]]]);
                     });
  };
  for_each_key([](std::int64_t /*at*/, std::uint32_t& seen) { ++seen; });
  std::uint32_t end = 0;
  for (std::int64_t value = 0; value < values; ++value) {
    for (std::int64_t part = 0; part < parts; ++part)
      end += std::exchange(places[part * values + value], end);
  }
  // The bound matters only if another thread has changed the keys meanwhile.
  for_each_key([positions, last = end - 1](std::int64_t at, std::uint32_t& place) {
    positions[std::min(place++, last)] = at;
  });
  return true;
}

#define CROSSCAST_INSTANTIATE(name, Word, Result)                                         \
  template bool name(const Resources&, std::span<const Word>, std::add_pointer_t<Result>, \
                     const std::function<Word(Word)>&)
CROSSCAST_INSTANTIATE(sort_few_values, std::uint8_t, std::uint8_t);
CROSSCAST_INSTANTIATE(sort_few_values, std::uint16_t, std::uint16_t);
CROSSCAST_INSTANTIATE(sort_few_values, std::uint32_t, std::uint32_t);
CROSSCAST_INSTANTIATE(sort_few_values, std::uint64_t, std::uint64_t);
CROSSCAST_INSTANTIATE(find_order_by_counting, std::uint8_t, std::int64_t);
CROSSCAST_INSTANTIATE(find_order_by_counting, std::uint16_t, std::int64_t);
#undef CROSSCAST_INSTANTIATE

}  // namespace crosscast::cpu
