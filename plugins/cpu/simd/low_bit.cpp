// The kernels of the real dtypes past sdk::formats. Each goes to and from float32 and bfloat16, in
// which models are kept, and an integer to and from int8 too. The Converter reaches every other
// dtype by way of those. A wide one reaches float32 by rounding to odd, so those kernels are here
// too.
#include "simd/targets.hpp"

#include <array>
#include <utility>

#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/low_bit.cpp"
#include <hwy/foreach_target.h>

#include "simd/convert_run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

template <xc_dtype From, xc_dtype To>
ConvertKernel in_mode(xc_mode mode) {
  static constexpr std::array kernels{kernel_of<From, To, 0>(), kernel_of<From, To, 1>(),
                                      kernel_of<From, To, 2>(), kernel_of<From, To, 3>()};
  return kernels[mode];
}

/// Either way between two dtypes, or null.
template <xc_dtype A, xc_dtype B>
ConvertKernel between(xc_dtype from, xc_dtype to, xc_mode mode) {
  if (from == A && to == B) return in_mode<A, B>(mode);
  return from == B && to == A ? in_mode<B, A>(mode) : ConvertKernel{};
}

template <xc_dtype Id = sdk::formats.size() + 1>
ConvertKernel find_in_mode(xc_dtype from, xc_dtype to, xc_mode mode) {
  if constexpr (Id > sdk::all_formats.size()) {
    return {};
  } else {
    if constexpr (!format<Id>.is_complex()) {
      const xc_dtype other = from == Id ? to : to == Id ? from : 0;
      if (other == XC_FLOAT32) return between<Id, XC_FLOAT32>(from, to, mode);
      if (other == XC_BFLOAT16) return between<Id, XC_BFLOAT16>(from, to, mode);
      if constexpr (!format<Id>.is_float()) {
        if (other == XC_INT8) return between<Id, XC_INT8>(from, to, mode);
      }
    }
    return find_in_mode<Id + 1>(from, to, mode);
  }
}

ConvertKernel find_low_bit(xc_dtype from, xc_dtype to, xc_mode mode) {
  if (mode != XC_MODE_ROUND_TO_ODD) return find_in_mode(from, to, mode);
  if (to != XC_FLOAT32) return {};
  if (from == XC_INT64) return kernel_of<XC_INT64, XC_FLOAT32, XC_MODE_ROUND_TO_ODD>();
  if (from == XC_UINT64) return kernel_of<XC_UINT64, XC_FLOAT32, XC_MODE_ROUND_TO_ODD>();
  return from == XC_FLOAT64 ? kernel_of<XC_FLOAT64, XC_FLOAT32, XC_MODE_ROUND_TO_ODD>()
                            : ConvertKernel{};
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

ConvertKernel low_bit_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode) {
  return CROSSCAST_FOR_TARGET(target, find_low_bit)(from, to, mode);
}

}  // namespace crosscast::cpu
#endif
