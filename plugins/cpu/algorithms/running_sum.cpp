// The vectors here are 16 bytes on every machine. Wider ones would group a float sum otherwise, and
// moving lanes between their halves is slow.
#include "algorithms/running_sum.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t vector_size = 16;

template <class T, class Lanes = std::make_index_sequence<vector_size / sizeof(T)>>
class RunningSum;

template <class T, std::size_t... Lane>
class RunningSum<T, std::index_sequence<Lane...>> {
 public:
  /// No float is added to more than some tens of others at any of four levels: a vector, a chunk
  /// of vectors, the chunks so far, and the carry.
  static void run(const std::byte* carry, const std::byte* values, std::int64_t count,
                  std::byte* sums) {
    constexpr std::int64_t chunk = 32 * vector_size;
    const std::int64_t size = count * sizeof(T);
    const std::int64_t whole = size & -vector_size;
    const Vector carried = carry != nullptr ? repeat<0>(load(carry, sizeof(T))) : nothing;
    Vector earlier = nothing;
    for (std::int64_t start = 0; start < whole; start += chunk) {
      const Vector base = carried + earlier;
      Vector running = nothing;
      for (std::int64_t at = start; at < std::min(whole, start + chunk); at += vector_size) {
        const Vector local = scan_lanes(load(values + at, vector_size));
        store(base + (running + local), sums + at, vector_size);
        running += repeat<lanes - 1>(local);
      }
      earlier += running;
    }
    store(carried + (earlier + scan_lanes(load(values + whole, size - whole))), sums + whole,
          size - whole);
  }

 private:
  using Vector [[gnu::vector_size(vector_size)]] = T;
  static constexpr std::size_t lanes = sizeof...(Lane);
  /// Adding -0 changes nothing, whereas adding 0 changes -0.
  static constexpr Vector nothing{(static_cast<void>(Lane), static_cast<T>(-T{}))...};

  static Vector load(const std::byte* address, std::int64_t size) {
    Vector vector{};
    std::memcpy(&vector, address, size);
    return vector;
  }
  static void store(Vector vector, std::byte* address, std::int64_t size) {
    std::memcpy(address, &vector, size);
  }

  template <std::size_t From>
  static Vector repeat(Vector vector) {
    return __builtin_shufflevector(vector, vector, (0 * Lane + From)...);
  }

  template <std::size_t Distance = 1>
  static Vector scan_lanes(Vector vector) {
    if constexpr (Distance == lanes) {
      return vector;
    } else {
      return scan_lanes<2 * Distance>(
          vector + __builtin_shufflevector(nothing, vector, (lanes + Lane - Distance)...));
    }
  }
};

}  // namespace

RunningSumKernel running_sum_kernel(xc_dtype dtype) {
  if (dtype == XC_FLOAT32) return &RunningSum<float>::run;
  if (dtype == XC_FLOAT64) return &RunningSum<double>::run;
  switch (sdk::format_of(dtype).size()) {
    case 1:
      return &RunningSum<std::uint8_t>::run;
    case 2:
      return &RunningSum<std::uint16_t>::run;
    case 4:
      return &RunningSum<std::uint32_t>::run;
    default:
      return &RunningSum<std::uint64_t>::run;
  }
}

}  // namespace crosscast::cpu
