// The loop round each conversion.
#if defined(CROSSCAST_CPU_CONVERT_RUN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CROSSCAST_CPU_CONVERT_RUN_INL
#undef CROSSCAST_CPU_CONVERT_RUN_INL
#else
#define CROSSCAST_CPU_CONVERT_RUN_INL
#endif

#include <hwy/cache_control.h>

#include <algorithm>

#include "simd/convert-inl.hpp"
#include "simd/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {

/// The size of the lanes in which a conversion works on floats, if it does.
template <xc_dtype From, xc_dtype To>
constexpr int float_lane_size() {
  if (stays_in_16_bits<From, To>) return 2;
  const bool has_floats = format<From>.is_float() || format<To>.is_float();
  return has_floats && From != XC_BOOL && To != XC_BOOL ? 4 : 0;
}

/// The widest lanes that a conversion passes through. They fill a vector, and narrower ones fill a
/// part of one.
template <xc_dtype From, xc_dtype To>
using Widest = hwy::UnsignedFromSize<std::max(
    {format<From>.size(), format<To>.size(), float_lane_size<From, To>()})>;

template <xc_dtype From, xc_dtype To>
constexpr std::size_t vector_lanes = hn::MaxLanes(hn::ScalableTag<Widest<From, To>>());

/// The elements of one store. A streamed store takes 16 bytes at least, which may be several
/// vectors' worth.
template <xc_dtype From, xc_dtype To>
constexpr std::size_t store_lanes =
    HWY_TARGET == HWY_SCALAR ? 1 : std::max(vector_lanes<From, To>, 16 / sizeof(Bits<To>));

/// The elements of one turn of the loop. Where a vector is half a cache line it takes two at least,
/// which halves the counting and the prefetching.
template <xc_dtype From, xc_dtype To>
constexpr std::size_t turn_lanes = std::max(
    store_lanes<From, To>, (HWY_MAX_BYTES == cache_line / 2 ? 2 : 1) * vector_lanes<From, To>);

template <xc_dtype From, xc_dtype To, xc_mode Mode, std::size_t Lanes, class Misfits>
HWY_INLINE auto load_and_convert(const std::byte* source, Misfits& misfits) {
  if constexpr (Lanes == vector_lanes<From, To>) {
    return convert<From, To, Mode>(load(Like<Bits<From>, Misfits>(), source), misfits);
  } else {
    const auto low = load_and_convert<From, To, Mode, Lanes / 2>(source, misfits);
    const auto high = load_and_convert<From, To, Mode, Lanes / 2>(
        source + Lanes / 2 * sizeof(Bits<From>), misfits);
    return Combine(hn::FixedTag<Bits<To>, Lanes>(), high, low);
  }
}

/// For one turn of a loop, which reads so many bytes.
template <std::size_t SourceStep>
HWY_INLINE void look_ahead(const std::byte* source, std::byte* destination, Stores stores) {
  // It is short, since the caller follows several runs at once.
  constexpr std::size_t ahead = 8 * cache_line;
  if (stores == Stores::cached) return;
  for (std::size_t line = 0; line < SourceStep; line += cache_line)
    hwy::Prefetch(source + ahead + line);
  if (stores == Stores::prefetched) hwy::Prefetch(destination + ahead);
}

template <xc_dtype From, xc_dtype To, xc_mode Mode>
bool convert_run(const std::byte* source, std::byte* destination, std::int64_t count,
                 Stores stores) {
  constexpr std::size_t lanes = store_lanes<From, To>;
  constexpr std::size_t source_step = turn_lanes<From, To> * sizeof(Bits<From>);
  constexpr std::size_t destination_step = turn_lanes<From, To> * sizeof(Bits<To>);

  const hn::ScalableTag<Widest<From, To>> widest;
  auto misfits = hn::Zero(widest);
  const std::byte* const end = source + count * format<From>.size();
  for (; source != end; source += source_step, destination += destination_step) {
    look_ahead<source_step>(source, destination, stores);
#pragma GCC unroll 2
    for (std::size_t k = 0; k < turn_lanes<From, To>; k += lanes) {
      const auto converted =
          load_and_convert<From, To, Mode, lanes>(source + k * sizeof(Bits<From>), misfits);
      std::byte* const place = destination + k * sizeof(Bits<To>);
      stores == Stores::streamed ? stream(converted, place) : store(converted, place);
    }
  }
  return hn::AllTrue(widest, misfits == hn::Zero(widest));
}

/// Null unless the mode is one that sdk::canonical_mode gives.
template <xc_dtype From, xc_dtype To, xc_mode Mode>
constexpr ConvertKernel kernel_of() {
  if constexpr (Mode != sdk::canonical_mode(format<From>, format<To>, Mode)) {
    return {};
  } else {
    return {&convert_run<From, To, Mode>, turn_lanes<From, To>};
  }
}

}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
