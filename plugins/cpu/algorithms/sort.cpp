// Keys in their default order become unsigned words for a radix sort, and keys with a comparator
// are merged. Values stay where they are until the order is known, and are then gathered once.
#include "algorithms/sort.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "algorithms/merge_sort.hpp"
#include "algorithms/radix_sort.hpp"
#include "buffer.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "elements.hpp"

namespace crosscast::cpu {
namespace {

enum class Direction { ascending, descending };

/// Maps the bits of a built-in dtype to words that rise with the values, and back. Negative NaNs
/// would come first, so all words are lowered until theirs wrap round to the top. For a
/// descending sort the words are then inverted.
template <class Word>
class KeyCode {
 public:
  KeyCode(const sdk::Format& format, Direction direction)
      : highest_bits_(static_cast<Word>(format.kind == XC_KIND_BOOL ? 1 : format.all_bits())),
        flipped_(format.is_signed() ? sign : 0),
        inverted_(direction == Direction::descending ? std::numeric_limits<Word>::max() : 0) {
    if (!format.is_float()) return;
    magnitude_ = sign - 1;
    greatest_ = static_cast<Word>(format.has_infinity ? format.overflow_bits() : format.max_bits());
  }

  Word encode(Word bits) const {
    return static_cast<Word>(
        ((flip_if_negative(std::min(bits, highest_bits_)) ^ flipped_) - negative_nans()) ^
        inverted_);
  }
  Word decode(Word word) const {
    return flip_if_negative(static_cast<Word>(((word ^ inverted_) + negative_nans()) ^ flipped_));
  }
  /// One word for both zeros, and one for all NaNs, so that a stable sort keeps their order.
  Word encode_ties_alike(Word bits) const {
    if ((bits & magnitude_) > greatest_) return static_cast<Word>(~inverted_);
    return encode(magnitude_ != 0 && bits == sign ? 0 : bits);
  }

 private:
  static constexpr int sign_position = std::numeric_limits<Word>::digits - 1;
  static constexpr Word sign = Word{1} << sign_position;

  Word flip_if_negative(Word bits) const {
    return static_cast<Word>(bits ^ (-(bits >> sign_position) & magnitude_));
  }
  Word negative_nans() const { return static_cast<Word>(magnitude_ - greatest_); }

  Word highest_bits_;
  Word flipped_;
  Word inverted_;
  Word magnitude_ = 0;  ///< The bits of a float's magnitude.
  Word greatest_ = 0;   ///< The greatest magnitude that is not NaN.
};

/// Element `first + k` of the destination becomes element `position(k)` of the source.
template <class Position>
void gather(const xc_operand& source, const xc_operand& destination, std::int64_t element_size,
            std::int64_t first, std::int64_t count, const Position& position) {
  constexpr std::int64_t look_ahead = 16;
  const std::byte* from = first_byte(source);
  std::byte* to = first_byte(destination) + first * element_size;
  with_size(element_size, [&](auto size) {
    for (std::int64_t k = 0; k < count; ++k) {
      __builtin_prefetch(from + position(std::min(k + look_ahead, count - 1)) * size);
      std::memcpy(to + k * size, from + position(k) * size, size);
    }
  });
}

template <class Word>
void sort_keys(const Resources& resources, const xc_sort& job, const KeyCode<Word>& shared_code) {
  const auto* keys = reinterpret_cast<const Word*>(first_byte(*job.keys));
  auto* sorted = reinterpret_cast<Word*>(first_byte(*job.sorted_keys));
  const auto read = [&](std::int64_t first, std::span<Word> words) {
    std::ranges::transform(std::span(keys + first, words.size()), words.begin(),
                           [code = shared_code](Word bits) { return code.encode(bits); });
  };
  const auto write = [&](std::int64_t first, std::span<const Word> words) {
    std::ranges::transform(words, sorted + first,
                           [code = shared_code](Word word) { return code.decode(word); });
  };
  radix_sort<Word>(resources, read, {sorted, static_cast<std::size_t>(job.count)}, write);
}

/// `Wide` holds a key's word, and a position.
template <class Wide, class Word>
void sort_by_keys(const Resources& resources, const xc_sort& job, const KeyCode<Word>& code) {
  using Item = Placed<Wide>;
  const auto* keys = reinterpret_cast<const Word*>(first_byte(*job.keys));
  const auto read = [&](std::int64_t position, std::span<Item> items) {
    for (Item& item : items) {
      item = {code.encode_ties_alike(keys[position]), static_cast<Wide>(position)};
      ++position;
    }
  };
  const auto write = [&](std::int64_t first, std::span<const Item> items) {
    const auto position = [items](std::int64_t k) { return items[k].position; };
    gather(*job.keys, *job.sorted_keys, sizeof(Word), first, std::ssize(items), position);
    gather(*job.values, *job.sorted_values, job.value_size, first, std::ssize(items), position);
  };
  const Buffer items(job.count, sizeof(Item));
  radix_sort<Item>(resources, read, {items.data<Item>(), static_cast<std::size_t>(job.count)},
                   write);
}

template <class Word>
void sort_words(const Resources& resources, const xc_sort& job, Direction direction) {
  const KeyCode<Word> code(sdk::format_of(job.keys->dtype), direction);
  if (job.values == nullptr) return sort_keys(resources, job, code);
  if constexpr (sizeof(Word) <= sizeof(std::uint32_t)) {
    if (std::in_range<std::uint32_t>(job.count)) {
      return sort_by_keys<std::uint32_t>(resources, job, code);
    }
  }
  sort_by_keys<std::uint64_t>(resources, job, code);
}

void sort_by_comparator(const Resources& resources, const xc_sort& job, xc_host_loop less) {
  const bool has_values = job.values != nullptr;
  const Buffer order(has_values ? job.count : 0, sizeof(std::int64_t));
  merge_sort(resources, less, element_size(job.keys->dtype), job.count, first_byte(*job.keys),
             {first_byte(*job.sorted_keys), has_values ? order.data<std::int64_t>() : nullptr});
  if (!has_values) return;
  resources.parallel_for(job.count, job.count * (cache_line + job.value_size),
                         [&](std::int64_t begin, std::int64_t end) {
                           const std::int64_t* positions = order.data<std::int64_t>() + begin;
                           gather(*job.values, *job.sorted_values, job.value_size, begin,
                                  end - begin,
                                  [positions](std::int64_t k) { return positions[k]; });
                         });
}

void sort_by_default(const Resources& resources, const xc_sort& job, Direction direction) {
  if (!sdk::is_builtin(job.keys->dtype)) {
    throw sdk::Failure(XC_DECLINED, "the CPU plugin knows no order for this dtype");
  }
  switch (element_size(job.keys->dtype)) {
    case 1:
      return sort_words<std::uint8_t>(resources, job, direction);
    case 2:
      return sort_words<std::uint16_t>(resources, job, direction);
    case 4:
      return sort_words<std::uint32_t>(resources, job, direction);
    default:
      return sort_words<std::uint64_t>(resources, job, direction);
  }
}

}  // namespace

void sort(const Resources& resources, const xc_sort& job, xc_host_loop less) {
  if (less != nullptr) return sort_by_comparator(resources, job, less);
  sort_by_default(resources, job, Direction::ascending);
}

void sort_descending(const Resources& resources, const xc_sort& job) {
  sort_by_default(resources, job, Direction::descending);
}

}  // namespace crosscast::cpu
