// Keys in their default order become unsigned words for a radix sort, and keys with a comparator
// are merged. Values stay where they are until the order is known, and are then gathered once.
#include "algorithms/sort.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "algorithms/counting_sort.hpp"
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

/// With one row, the destination is also the working space.
template <class Word>
void sort_keys(const Resources& resources, const xc_row_sort& job,
               const KeyCode<Word>& shared_code) {
  const auto* keys = reinterpret_cast<const Word*>(first_byte(*job.keys));
  auto* sorted = reinterpret_cast<Word*>(first_byte(*job.destination));
  const auto read = [&](std::int64_t first, std::span<Word> words) {
    std::ranges::transform(std::span(keys + first, words.size()), words.begin(),
                           [code = shared_code](Word bits) { return code.encode(bits); });
  };
  const auto write = [&](std::int64_t first, std::span<const Word> words) {
    std::ranges::transform(words, sorted + first,
                           [code = shared_code](Word word) { return code.decode(word); });
  };
  if (job.rows > 1) return radix_sort_rows<Word>(resources, read, job.rows, job.row_length, write);
  // The bytes of a bool come out in their usual form, which counting would not give.
  const auto rank = [&shared_code](Word bits) { return shared_code.encode(bits); };
  if (job.keys->dtype != XC_BOOL &&
      sort_few_values<Word>(resources, std::span(keys, job.row_length), sorted, rank))
    return;
  radix_sort<Word>(resources, read, {sorted, static_cast<std::size_t>(job.row_length)}, write);
}

/// Calls `write(first, items)` with the keys of each row in order, and their positions in the row.
/// `Wide` holds a key's word, and a position.
template <class Wide, class Word, class Write>
void sort_with_positions(const Resources& resources, const xc_row_sort& job,
                         const KeyCode<Word>& shared_code, const Write& write) {
  using Item = Placed<Wide>;
  const auto read = [&](std::int64_t first, std::span<Item> items) {
    const KeyCode<Word> code = shared_code;
    const std::int64_t length = job.row_length;
    const auto* key = reinterpret_cast<const Word*>(first_byte(*job.keys)) + first;
    std::int64_t position = first % length;
    for (Item& item : items) {
      item = {code.encode_ties_alike(*key++), static_cast<Wide>(position)};
      if (++position == length) position = 0;
    }
  };
  radix_sort_rows<Item>(resources, read, job.rows, job.row_length, write);
}

template <class Word, class Write>
void find_order(const Resources& resources, const xc_row_sort& job, const KeyCode<Word>& code,
                const Write& write) {
  if constexpr (sizeof(Word) <= sizeof(std::uint32_t)) {
    if (std::in_range<std::uint32_t>(job.row_length)) {
      return sort_with_positions<std::uint32_t>(resources, job, code, write);
    }
  }
  sort_with_positions<std::uint64_t>(resources, job, code, write);
}

/// Calls `body` with the KeyCode of the job's keys.
template <class Body>
void with_code(const xc_row_sort& job, const Body& body) {
  if (!sdk::detail::is_basic(job.keys->dtype)) {
    throw sdk::Failure(XC_DECLINED, "the CPU plugin knows no order for this dtype");
  }
  const sdk::Format& format = sdk::format_of(job.keys->dtype);
  const Direction direction = job.is_descending != 0 ? Direction::descending : Direction::ascending;
  switch (format.size()) {
    case 1:
      return body(KeyCode<std::uint8_t>(format, direction));
    case 2:
      return body(KeyCode<std::uint16_t>(format, direction));
    case 4:
      return body(KeyCode<std::uint32_t>(format, direction));
    default:
      return body(KeyCode<std::uint64_t>(format, direction));
  }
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
  const xc_row_sort one_row{.rows = 1,
                            .row_length = job.count,
                            .keys = job.keys,
                            .destination = job.sorted_keys,
                            .is_descending = direction == Direction::descending ? 1U : 0U};
  if (job.values == nullptr) return sort_rows(resources, one_row);
  const auto write = [&job](std::int64_t first, auto items) {
    const auto position = [items](std::int64_t k) { return items[k].position; };
    gather(*job.keys, *job.sorted_keys, element_size(job.keys->dtype), first, std::ssize(items),
           position);
    gather(*job.values, *job.sorted_values, job.value_size, first, std::ssize(items), position);
  };
  with_code(one_row, [&](const auto& code) { find_order(resources, one_row, code, write); });
}

}  // namespace

void sort(const Resources& resources, const xc_sort& job, xc_host_loop less) {
  if (less != nullptr) return sort_by_comparator(resources, job, less);
  sort_by_default(resources, job, Direction::ascending);
}

void sort_descending(const Resources& resources, const xc_sort& job) {
  sort_by_default(resources, job, Direction::descending);
}

void sort_rows(const Resources& resources, const xc_row_sort& job) {
  const auto write = [&job](std::int64_t first, auto items) {
    std::ranges::transform(
        items, reinterpret_cast<std::int64_t*>(first_byte(*job.destination)) + first,
        [](const auto& item) { return static_cast<std::int64_t>(item.position); });
  };
  with_code(job, [&]<class Word>(const KeyCode<Word>& code) {
    if constexpr (sizeof(Word) <= 2) {
      const std::span keys(reinterpret_cast<const Word*>(first_byte(*job.keys)), job.row_length);
      auto* positions = reinterpret_cast<std::int64_t*>(first_byte(*job.destination));
      const auto rank = [&code](Word bits) { return code.encode_ties_alike(bits); };
      if (job.gives_positions != 0 && job.rows == 1 &&
          find_order_by_counting<Word>(resources, keys, positions, rank))
        return;
    }
    job.gives_positions != 0 ? find_order(resources, job, code, write)
                             : sort_keys(resources, job, code);
  });
}

}  // namespace crosscast::cpu
