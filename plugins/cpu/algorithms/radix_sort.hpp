#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "resources.hpp"

namespace crosscast::cpu {

/// A key, and where it came from.
template <class Word>
struct Placed {
  Word key;
  Word position;
};

/// Fills a span with the items from a position on. It is asked for each item more than once.
template <class Item>
using ReadItems = std::function<void(std::int64_t first, std::span<Item> items)>;
/// Takes the sorted items from a position on, and may overwrite their part of the working space.
template <class Item>
using WriteItems = std::function<void(std::int64_t first, std::span<const Item> items)>;

/// Sorts stably, with `space` for one of each item. Several threads call `read` and `write` at
/// once. An item is an unsigned integer, or Placed with one of 32 or 64 bits.
template <class Item>
void radix_sort(const Resources& resources, const ReadItems<Item>& read, std::span<Item> space,
                const WriteItems<Item>& write);

/// The same for each row of a matrix, with space of its own. `read` is asked for whole rows, or for
/// part of one.
template <class Item>
void radix_sort_rows(const Resources& resources, const ReadItems<Item>& read, std::int64_t rows,
                     std::int64_t length, const WriteItems<Item>& write);

}  // namespace crosscast::cpu
