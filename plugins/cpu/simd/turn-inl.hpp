// A few vectors that are computed with as one, and the elementary functions on them. Each operation
// is done on all of them before the next starts, so that none waits for the result of another.
#if defined(CROSSCAST_CPU_TURN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CROSSCAST_CPU_TURN_INL
#undef CROSSCAST_CPU_TURN_INL
#else
#define CROSSCAST_CPU_TURN_INL
#endif

#include <array>
#include <cmath>
#include <cstdint>

#include "simd/lanes-inl.hpp"

/// Its statement runs for each vector `k` of a turn.
#define CROSSCAST_FOR_EACH_VECTOR _Pragma("GCC unroll 8") for (int k = 0; k < turn_vectors; ++k)

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {

/// A quarter of the registers, since a function has up to four values alive.
inline constexpr int turn_vectors = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 8 : 4;
inline constexpr hn::ScalableTag<float> float_lanes;
inline constexpr hn::ScalableTag<std::uint32_t> word_lanes;
inline constexpr auto vector_length = static_cast<std::int64_t>(hn::MaxLanes(float_lanes));
inline constexpr std::int64_t turn_length = turn_vectors * vector_length;

template <class T>
struct Turn {
  // A defaulted constructor would not be compiled for the target, as those of NEON's vectors are.
  HWY_INLINE Turn() {}        // NOLINT(modernize-use-equals-default)
  HWY_INLINE Turn(T value) {  // NOLINT(google-explicit-constructor): a constant is one.
    CROSSCAST_FOR_EACH_VECTOR vectors[k] = hn::Set(hn::ScalableTag<T>(), value);  // NOLINT(*loop*)
  }

  hn::Vec<hn::ScalableTag<T>> vectors[turn_vectors];
};

using XcFloat = Turn<float>;
using XcBits = Turn<std::uint32_t>;
struct Truths {
  HWY_INLINE Truths() {}  // NOLINT(modernize-use-equals-default)
  hn::Mask<hn::ScalableTag<float>> vectors[turn_vectors];
};

/// Fused on every target.
template <class V>
HWY_INLINE V multiply_and_add(V a, V b, V c) {
  if constexpr (HWY_NATIVE_FMA) return hn::MulAdd(a, b, c);
  std::array<std::array<float, vector_length>, 3> terms;
  hn::StoreU(a, float_lanes, terms[0].data());
  hn::StoreU(b, float_lanes, terms[1].data());
  hn::StoreU(c, float_lanes, terms[2].data());
  for (int k = 0; k < vector_length; ++k)
    terms[0][k] = std::fma(terms[0][k], terms[1][k], terms[2][k]);
  return hn::LoadU(float_lanes, terms[0].data());
}

/// A function that is `each` on every vector.
#define CROSSCAST_EACH(Result, head, each)              \
  HWY_INLINE Result head {                              \
    Result result;                                      \
    CROSSCAST_FOR_EACH_VECTOR result.vectors[k] = each; \
    return result;                                      \
  }
#define CROSSCAST_OPERATOR(Result, T, sign) \
  CROSSCAST_EACH(Result, operator sign(T a, T b), a.vectors[k] sign b.vectors[k])

// clang-format off
CROSSCAST_OPERATOR(XcFloat, XcFloat, +) CROSSCAST_OPERATOR(XcFloat, XcFloat, -)
CROSSCAST_OPERATOR(XcFloat, XcFloat, *) CROSSCAST_OPERATOR(XcFloat, XcFloat, /)
CROSSCAST_OPERATOR(Truths, XcFloat, <) CROSSCAST_OPERATOR(Truths, XcFloat, <=)
CROSSCAST_OPERATOR(Truths, XcFloat, ==)
CROSSCAST_OPERATOR(XcBits, XcBits, +) CROSSCAST_OPERATOR(XcBits, XcBits, -)
CROSSCAST_OPERATOR(XcBits, XcBits, &) CROSSCAST_OPERATOR(XcBits, XcBits, |)
CROSSCAST_OPERATOR(XcBits, XcBits, ^)

CROSSCAST_EACH(XcFloat, operator-(XcFloat x), hn::Neg(x.vectors[k]))
CROSSCAST_EACH(XcBits, operator<<(XcBits x, int count), hn::ShiftLeftSame(x.vectors[k], count))
CROSSCAST_EACH(XcBits, operator>>(XcBits x, int count), hn::ShiftRightSame(x.vectors[k], count))
CROSSCAST_EACH(Truths, operator==(XcBits a, XcBits b),
               hn::RebindMask(float_lanes, a.vectors[k] == b.vectors[k]))
CROSSCAST_EACH(Truths, operator<(XcBits a, XcBits b),
               hn::RebindMask(float_lanes, a.vectors[k] < b.vectors[k]))

CROSSCAST_EACH(XcFloat, square_root(XcFloat x), hn::Sqrt(x.vectors[k]))
CROSSCAST_EACH(XcFloat, xc_as_float(XcBits bits), as<float>(bits.vectors[k]))
CROSSCAST_EACH(XcBits, xc_float_bits(XcFloat x), as_unsigned(x.vectors[k]))
CROSSCAST_EACH(XcFloat, xc_signed_value(XcBits bits),
               hn::ConvertTo(float_lanes, as_signed(bits.vectors[k])))
CROSSCAST_EACH(XcFloat, xc_fma(XcFloat a, XcFloat b, XcFloat c),
               multiply_and_add(a.vectors[k], b.vectors[k], c.vectors[k]))
CROSSCAST_EACH(XcFloat, xc_select(Truths is, XcFloat yes, XcFloat no),
               select(is.vectors[k], yes.vectors[k], no.vectors[k]))
CROSSCAST_EACH(XcBits, xc_select(Truths is, std::uint32_t yes, std::uint32_t no),
               select(is.vectors[k], hn::Set(word_lanes, yes), hn::Set(word_lanes, no)))

#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
// These instructions give their second argument unless the first beats it.
CROSSCAST_EACH(XcFloat, xc_at_most(XcFloat x, XcFloat limit),
               hn::Min(limit.vectors[k], x.vectors[k]))
CROSSCAST_EACH(XcFloat, xc_at_least(XcFloat x, XcFloat limit),
               hn::Max(limit.vectors[k], x.vectors[k]))
#else
HWY_INLINE XcFloat xc_at_most(XcFloat x, XcFloat limit) { return xc_select(limit < x, limit, x); }
HWY_INLINE XcFloat xc_at_least(XcFloat x, XcFloat limit) { return xc_select(x < limit, limit, x); }
#endif
#undef CROSSCAST_OPERATOR
#undef CROSSCAST_EACH

#define XC_MATH HWY_INLINE
#include "crosscast/sdk/dialect/polynomials.inc"
#include "crosscast/sdk/dialect/elementary.inc"
// clang-format on
#undef XC_MATH

}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
