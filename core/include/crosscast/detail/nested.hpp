// Walks sequences of sequences, to any depth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

#include "crosscast/element.hpp"

namespace crosscast::detail {

template <class T>
concept Sequence = requires(const T& values) {
  std::begin(values);
  std::end(values);
};

template <class T>
struct Nesting {
  using Leaf = std::remove_cv_t<T>;
  static constexpr std::size_t depth = 0;
};

template <Sequence T>
struct Nesting<T> {
  using Inner = Nesting<std::iter_value_t<decltype(std::begin(std::declval<const T&>()))>>;
  using Leaf = typename Inner::Leaf;
  static constexpr std::size_t depth = Inner::depth + 1;
};

template <class T>
using Leaf = typename Nesting<T>::Leaf;

/// An element, or sequences that end in elements.
template <class T>
concept Nested = Element<Leaf<T>>;

/// A contiguous buffer of T, which std::vector<bool> is not.
template <class T>
using LeafBuffer = std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>;

/// Appends the leaves to `leaves`, and tells `on_length` the depth and length of each sequence.
template <class T, class Leaves, class OnLength>
void flatten(const T& values, Leaves& leaves, const OnLength& on_length, std::size_t depth = 0) {
  if constexpr (Sequence<T>) {
    std::int64_t length = 0;
    for (const auto& value : values) {
      flatten(value, leaves, on_length, depth + 1);
      ++length;
    }
    on_length(depth, length);
  } else {
    leaves.push_back(values);
  }
}

}  // namespace crosscast::detail
