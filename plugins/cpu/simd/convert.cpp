// The loop round each conversion, and the table of all of them.
#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/convert.cpp"
#include <hwy/foreach_target.h>

#include "simd/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

/// The widest lanes that a conversion passes through. They fill a vector, and narrower ones fill a
/// part of one.
template <xc_dtype From, xc_dtype To>
using Widest = hwy::UnsignedFromSize<std::max(
    {format<From>.size(), format<To>.size(),
     (format<From>.is_float() || format<To>.is_float()) && From != XC_BOOL&& To != XC_BOOL ? 4
                                                                                           : 1})>;

template <xc_dtype From, xc_dtype To, xc_mode Mode>
bool convert_run(const std::byte* source, std::byte* destination, std::int64_t count) {
  using Wide = hn::ScalableTag<Widest<From, To>>;
  const hn::Rebind<Bits<From>, Wide> source_lanes;
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(Wide()));

  auto misfits = hn::Zero(Wide());
  for (std::int64_t i = 0; i < count; i += lanes) {
    const auto bits = load(source_lanes, source + i * format<From>.size());
    store(convert<From, To, Mode>(bits, misfits), destination + i * format<To>.size());
  }
  return hn::AllTrue(Wide(), misfits == hn::Zero(Wide()));
}

constexpr std::size_t dtype_count = sdk::formats.size();
constexpr std::size_t mode_count = sdk::modes.size();

template <std::size_t Number>
constexpr ConvertKernel kernel_at() {
  constexpr xc_dtype from = sdk::formats[Number / mode_count / dtype_count].id;
  constexpr xc_dtype to = sdk::formats[Number / mode_count % dtype_count].id;
  constexpr xc_mode mode = Number % mode_count;
  if constexpr (from == to || mode != sdk::canonical_mode(format<from>, format<to>, mode)) {
    return {};
  } else {
    return {&convert_run<from, to, mode>, hn::MaxLanes(hn::ScalableTag<Widest<from, to>>())};
  }
}

template <std::size_t... Numbers>
constexpr auto make_table(std::index_sequence<Numbers...> /*numbers*/) {
  return std::array<ConvertKernel, sizeof...(Numbers)>{kernel_at<Numbers>()...};
}

ConvertKernel find_kernel(xc_dtype from, xc_dtype to, xc_mode mode) {
  static constexpr auto table =
      make_table(std::make_index_sequence<dtype_count * dtype_count * mode_count>());
  if (mode >= mode_count) return {};
  return table[((from - 1) * dtype_count + (to - 1)) * mode_count + mode];
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

ConvertKernel convert_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode) {
  return CROSSCAST_FOR_TARGET(target, find_kernel)(from, to, mode);
}

}  // namespace crosscast::cpu
#endif
