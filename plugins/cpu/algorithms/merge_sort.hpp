#pragma once

#include <cstddef>
#include <cstdint>

#include "crosscast/abi_expressions.h"
#include "resources.hpp"

namespace crosscast::cpu {

struct OrderedKeys {
  std::byte* keys;
  std::int64_t* positions;  ///< Where each key came from. Null if nobody wants to know.
};

/// Sorts stably by the loop of `bool less(T, T)`. Whatever that answers, the result is a
/// permutation.
void merge_sort(const Resources& resources, xc_host_loop less, std::int64_t key_size,
                std::int64_t count, const std::byte* keys, const OrderedKeys& sorted);

}  // namespace crosscast::cpu
