// Between a complex dtype and its part.
#include "simd/targets.hpp"

#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/complex.cpp"
#include <hwy/foreach_target.h>

#include "simd/convert_run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

enum class Imaginary {
  dropped,
  must_be_zero,
  counts  ///< The result is zero only if both parts are.
};

template <class Word, Imaginary Rule>
bool take_real_parts(const std::byte* source, std::byte* destination, std::int64_t count,
                     Stores stores) {
  const hn::ScalableTag<Word> words;
  constexpr std::size_t step = hn::MaxLanes(words) * sizeof(Word);
  auto misfits = hn::Zero(words);
  for (const std::byte* end = destination + count * sizeof(Word); destination != end;
       source += 2 * step, destination += step) {
    look_ahead<2 * step>(source, destination, stores);
    auto real = load(words, source);
    auto imaginary = load(words, source + step);
#if HWY_TARGET != HWY_SCALAR
    const auto first = real;
    real = hn::ConcatEven(words, imaginary, first);
    imaginary = hn::ConcatOdd(words, imaginary, first);
#endif
    const auto magnitude = imaginary & splat(imaginary, ~Word{0} >> 1);
    if constexpr (Rule == Imaginary::must_be_zero) reject_nonzero(misfits, magnitude);
    if constexpr (Rule == Imaginary::counts) real = real | magnitude;
    stores == Stores::streamed ? stream(real, destination) : store(real, destination);
  }
  return hn::AllTrue(words, misfits == hn::Zero(words));
}

/// A double, with the zero that follows it, in each pair of lanes.
HWY_INLINE auto load_beside_zeros(const std::byte* source) {
#if HWY_TARGET == HWY_SCALAR
  return load(hn::ScalableTag<std::uint64_t>(), source);
#else
  const hn::ScalableTag<std::uint64_t> words;
  alignas(cache_line) static constexpr std::int64_t twice[]{0, 0, 1, 1, 2, 2, 3, 3};
  const auto values = hn::ZeroExtendVector(words, load(hn::Half<decltype(words)>(), source));
  return hn::OddEven(hn::Zero(words),
                     hn::TableLookupLanes(values, hn::SetTableIndices(words, twice)));
#endif
}

constexpr std::int64_t doubles_per_vector =
    std::max<std::int64_t>(hn::MaxLanes(hn::ScalableTag<double>()) / 2, 1);

bool doubles_to_complex(const std::byte* source, std::byte* destination, std::int64_t count,
                        Stores stores) {
  constexpr std::size_t step = doubles_per_vector * sizeof(double);
  for (const std::byte* end = source + count * sizeof(double); source != end;
       source += step, destination += 2 * step) {
    look_ahead<step>(source, destination, stores);
    const auto values = load_beside_zeros(source);
    stores == Stores::streamed ? stream(values, destination) : store(values, destination);
    if constexpr (HWY_TARGET == HWY_SCALAR) store(splat(values, 0), destination + step);
  }
  return true;
}

template <class Word>
ConvertKernel real_parts_of(Imaginary rule) {
  constexpr std::int64_t lanes = hn::MaxLanes(hn::ScalableTag<Word>());
  if (rule == Imaginary::dropped) return {&take_real_parts<Word, Imaginary::dropped>, lanes};
  if (rule == Imaginary::counts) return {&take_real_parts<Word, Imaginary::counts>, lanes};
  return {&take_real_parts<Word, Imaginary::must_be_zero>, lanes};
}

ConvertKernel find_real_part(xc_dtype from, xc_dtype to, xc_mode mode) {
  Imaginary rule = mode == XC_MODE_CHECKED ? Imaginary::must_be_zero : Imaginary::dropped;
  if (to == XC_BOOL) rule = Imaginary::counts;
  if (mode == XC_MODE_EXACT) rule = Imaginary::must_be_zero;
  return from == XC_COMPLEX64 ? real_parts_of<std::uint32_t>(rule)
                              : real_parts_of<std::uint64_t>(rule);
}

ConvertKernel find_to_complex(xc_dtype to) {
  // To widen a float's bits is to put a zero after them.
  if (to == XC_COMPLEX64)
    return convert_kernel(HWY_TARGET, XC_UINT32, XC_UINT64, XC_MODE_UNCHECKED);
  return {&doubles_to_complex, doubles_per_vector};
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

ConvertKernel real_part_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode) {
  return CROSSCAST_FOR_TARGET(target, find_real_part)(from, to, mode);
}

ConvertKernel to_complex_kernel(std::int64_t target, xc_dtype to) {
  return CROSSCAST_FOR_TARGET(target, find_to_complex)(to);
}

}  // namespace crosscast::cpu
#endif
