// Sorts that count each key, and so move none.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "resources.hpp"

namespace crosscast::cpu {

/// Sorts many keys that have some hundreds of distinct values at most, in the order of their
/// `rank`. For other keys it returns false, soon, and has written nothing.
template <class Word>
bool sort_few_values(const Resources& resources, std::span<const Word> keys, Word* sorted,
                     const std::function<Word(Word)>& rank);

/// Gives the positions of keys of one or two bytes, in the stable order of their `rank`. It returns
/// false if they are too few to repay a count for every value.
template <class Word>
bool find_order_by_counting(const Resources& resources, std::span<const Word> keys,
                            std::int64_t* positions, const std::function<Word(Word)>& rank);

}  // namespace crosscast::cpu
