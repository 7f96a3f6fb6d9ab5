// Loading and storing vectors, and changing the type of their lanes while keeping their number.
//
// Like every -inl.hpp file, this is included once for each SIMD target, hence the toggling guard.
#if defined(CROSSCAST_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CROSSCAST_CPU_LANES_INL
#undef CROSSCAST_CPU_LANES_INL
#else
#define CROSSCAST_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "crosscast/sdk/dtype_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The lanes of a whole vector.
template <class T>
inline constexpr auto width = static_cast<std::int64_t>(hn::MaxLanes(hn::ScalableTag<T>()));

template <xc_dtype Id>
inline constexpr sdk::Format format = sdk::format_of(Id);

/// The lane type that holds a dtype's bits, and the one that holds an integer dtype's value.
template <xc_dtype Id>
using Bits = hwy::UnsignedFromSize<format<Id>.size()>;
template <xc_dtype Id>
using Integer = std::conditional_t<format<Id>.is_signed(), hwy::MakeSigned<Bits<Id>>, Bits<Id>>;

template <class V>
using Lane = hn::TFromV<V>;

/// Describes a vector of T with as many lanes as V.
template <class T, class V>
using Like = hn::Rebind<T, hn::DFromV<V>>;

/// Loads and stores go through bytes, since the elements need not be aligned.
template <class D>
HWY_INLINE hn::Vec<D> load(D lanes, const std::byte* address) {
#if HWY_TARGET == HWY_SCALAR
  hn::TFromD<D> value;
  std::memcpy(&value, address, sizeof(value));
  return hn::Set(lanes, value);
#else
  return hn::BitCast(lanes, hn::LoadU(hn::Repartition<std::uint8_t, D>(),
                                      reinterpret_cast<const std::uint8_t*>(address)));
#endif
}

template <class V>
HWY_INLINE void store(V values, std::byte* address) {
#if HWY_TARGET == HWY_SCALAR
  const Lane<V> value = hn::GetLane(values);
  std::memcpy(address, &value, sizeof(value));
#else
  const hn::Repartition<std::uint8_t, hn::DFromV<V>> bytes;
  hn::StoreU(hn::BitCast(bytes, values), bytes, reinterpret_cast<std::uint8_t*>(address));
#endif
}

/// Requires an address that is aligned for the whole vector.
template <class V>
HWY_INLINE void stream(V values, std::byte* address) {
  hn::Stream(values, hn::DFromV<V>(), reinterpret_cast<Lane<V>*>(address));
}

template <class V, class Number>
HWY_INLINE V splat(V /*like*/, Number value) {
  return hn::Set(hn::DFromV<V>(), static_cast<Lane<V>>(value));
}

/// The same bits, as lanes of the same size.
template <class T, class V>
HWY_INLINE auto as(V lanes) {
  return hn::BitCast(Like<T, V>(), lanes);
}

template <class V>
HWY_INLINE auto as_unsigned(V lanes) {
  return as<hwy::MakeUnsigned<Lane<V>>>(lanes);
}

template <class V>
HWY_INLINE auto as_signed(V lanes) {
  return as<hwy::MakeSigned<Lane<V>>>(lanes);
}

/// Chooses between `yes` and `no` by a mask that came from lanes of another type.
template <class Mask, class V>
HWY_INLINE V select(Mask mask, V yes, V no) {
  return hn::IfThenElse(hn::RebindMask(hn::DFromV<V>(), mask), yes, no);
}

/// Converts integers as C++ does: extends by the source's sign, or wraps.
template <class T, class V>
HWY_INLINE auto resize(V integers) {
  constexpr bool is_signed = std::is_signed_v<Lane<V>>;
  if constexpr (sizeof(T) == sizeof(Lane<V>)) {
    return as<T>(integers);
  } else if constexpr (sizeof(T) < sizeof(Lane<V>)) {
    return as<T>(hn::TruncateTo(Like<hwy::MakeUnsigned<T>, V>(), as_unsigned(integers)));
  } else if constexpr (sizeof(T) == 8 && sizeof(Lane<V>) < 4) {
    return resize<T>(resize<std::conditional_t<is_signed, std::int32_t, std::uint32_t>>(integers));
  } else {
    using Wide = std::conditional_t<is_signed, hwy::MakeSigned<T>, hwy::MakeUnsigned<T>>;
    return as<T>(hn::PromoteTo(Like<Wide, V>(), integers));
  }
}

/// Notes a misfit in each lane of `evidence` that is not zero. `misfits` has the widest lanes of
/// the conversion, and is looked at once, after a whole block.
template <class Misfits, class V>
HWY_INLINE void reject_nonzero(Misfits& misfits, V evidence) {
  misfits = misfits | resize<Lane<Misfits>>(as_unsigned(evidence));
}

template <class Misfits, class V>
HWY_INLINE void reject_where(Misfits& misfits, V /*like*/, hn::Mask<hn::DFromV<V>> mask) {
  // Where masks have registers of their own, to make a vector of one is a step more.
  constexpr bool has_mask_registers = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;
  if constexpr (has_mask_registers && sizeof(Lane<V>) == sizeof(Lane<Misfits>)) {
    misfits =
        hn::IfThenElse(hn::RebindMask(hn::DFromV<Misfits>(), mask), splat(misfits, 1), misfits);
  } else {
    reject_nonzero(misfits, hn::VecFromMask(hn::DFromV<V>(), mask));
  }
}

}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
