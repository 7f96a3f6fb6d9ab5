#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

namespace crosscast::conformance {

/// Random-looking bits for any position, with no state: SplitMix64's output function.
constexpr std::uint64_t scramble(std::uint64_t position) {
  std::uint64_t bits = (position + 1) * 0x9E37'79B9'7F4A'7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D0'49BB'1331'11EB;
  return bits ^ (bits >> 31);
}

/// Gives the same choices under every standard library, which <random>'s distributions do not.
class Random {
 public:
  /// Different labels give unrelated sequences from one seed.
  Random(std::uint64_t seed, std::string_view label) : position_(seed) {
    for (const unsigned char letter : label) position_ = scramble(position_) + letter;
  }

  std::uint64_t bits() { return scramble(position_++); }

  /// Both ends are included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  std::int64_t below(std::int64_t count) { return between(0, count - 1); }
  bool one_in(std::int64_t count) { return below(count) == 0; }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(std::ssize(choices))];
  }
  std::int64_t pick(std::initializer_list<std::int64_t> choices) {
    return std::data(choices)[below(std::ssize(choices))];
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (auto count = std::ssize(items); count > 1; --count) {
      std::swap(items[count - 1], items[below(count)]);
    }
  }

  /// Keeps at most `count` of the items, in a random order.
  template <class T>
  std::vector<T> sample(std::vector<T> items, std::int64_t count) {
    shuffle(items);
    if (std::ssize(items) > count) items.erase(items.begin() + count, items.end());
    return items;
  }

 private:
  std::uint64_t position_;
};

}  // namespace crosscast::conformance
