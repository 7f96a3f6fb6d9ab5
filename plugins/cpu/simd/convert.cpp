// A kernel for every pair of the basic dtypes, in every mode.
#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/convert.cpp"
#include <hwy/foreach_target.h>

#include "simd/convert_run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t dtype_count = sdk::formats.size();
constexpr std::size_t mode_count = sdk::modes.size();

template <std::size_t Number>
constexpr ConvertKernel kernel_at() {
  constexpr xc_dtype from = sdk::formats[Number / mode_count / dtype_count].id;
  constexpr xc_dtype to = sdk::formats[Number / mode_count % dtype_count].id;
  constexpr xc_mode mode = Number % mode_count;
  if constexpr (from == to) {
    constexpr xc_dtype word = sdk::integer_dtype(format<from>.size(), /*is_signed=*/false);
    return kernel_of<word, word, mode>();
  } else {
    return kernel_of<from, to, mode>();
  }
}

template <std::size_t... Numbers>
constexpr auto make_table(std::index_sequence<Numbers...> /*numbers*/) {
  return std::array<ConvertKernel, sizeof...(Numbers)>{kernel_at<Numbers>()...};
}

ConvertKernel find_kernel(xc_dtype from, xc_dtype to, xc_mode mode) {
  static constexpr auto table =
      make_table(std::make_index_sequence<dtype_count * dtype_count * mode_count>());
  return table[((from - 1) * dtype_count + (to - 1)) * mode_count + mode];
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

void finish_streaming() { hwy::FlushStream(); }

ConvertKernel convert_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode) {
  if (!sdk::detail::is_basic(std::max(from, to)) || mode >= sdk::modes.size())
    return low_bit_kernel(target, from, to, mode);
  return CROSSCAST_FOR_TARGET(target, find_kernel)(from, to, mode);
}

}  // namespace crosscast::cpu
#endif
