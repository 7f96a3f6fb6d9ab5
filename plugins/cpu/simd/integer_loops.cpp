// Integer division and shifts, which compilers leave scalar or widen by much.
#include "simd/targets.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "combining.hpp"
#include "crosscast/sdk/dialect/operators.hpp"
#include "simd/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/integer_loops.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

namespace operators = dialect::operators;

template <class T>
constexpr int bits_of = 8 * sizeof(T);

template <class T>
HWY_INLINE std::make_unsigned_t<T> magnitude_of(T value) {
  return static_cast<std::make_unsigned_t<T>>(value < 0 ? operators::negate(value) : value);
}

#if HWY_TARGET != HWY_SCALAR
/// The upper halves of the products of unsigned lanes.
template <class V>
HWY_INLINE V multiply_high(V a, Lane<V> b) {
  if constexpr (sizeof(b) == 2) {
    return hn::MulHigh(a, splat(a, b));
  } else if constexpr (sizeof(b) == 8) {
    // Long multiplication, with digits of 32 bits.
    const hn::Repartition<std::uint32_t, hn::DFromV<V>> digits;
    const auto times = [digits](V lows, std::uint64_t digit) HWY_ATTR {
      return hn::MulEven(hn::BitCast(digits, lows),
                         hn::Set(digits, static_cast<std::uint32_t>(digit)));
    };
    const V highs = hn::ShiftRight<32>(a);
    const V first = times(highs, b) + hn::ShiftRight<32>(times(a, b));
    const V second = times(a, b >> 32) + (first & splat(a, 0xFFFF'FFFFU));
    return times(highs, b >> 32) + hn::ShiftRight<32>(first) + hn::ShiftRight<32>(second);
  } else {
    const hn::DFromV<V> lanes;
    const hn::RepartitionToWide<hn::DFromV<V>> pairs;
    constexpr int half = bits_of<Lane<V>>;
    const auto even_products = [&](auto values) HWY_ATTR {
      if constexpr (sizeof(b) == 4) {
        return hn::MulEven(hn::BitCast(lanes, values), splat(a, b));
      } else {
        return (values & splat(values, 0xFF)) * splat(values, b);
      }
    };
    const auto both = hn::BitCast(pairs, a);
    const auto odd = even_products(hn::ShiftRight<half>(both));
    const auto upper_halves = splat(odd, ~std::uint64_t{0} << half);
    return hn::BitCast(lanes, hn::ShiftRight<half>(even_products(both)) | (odd & upper_halves));
  }
}
#endif

/// Granlund and Montgomery's division of magnitudes by a multiplication and two shifts. For bytes
/// and 7, the multiplier is 37, so 200 / 7 is (28 + (200 - 28) / 2) / 4, where 28 is 200 * 37 /
/// 256.
template <class T>
class Divisor {
 public:
  /// Requires one that is not zero.
  HWY_INLINE explicit Divisor(T divisor) : sign_(static_cast<T>(divisor < 0 ? -1 : 0)) {
    const Word size = magnitude_of(divisor);
    const int bits = bits_of<T> - std::countl_zero(static_cast<Word>(size - 1));
    multiplier_ = static_cast<Word>((((Wide{1} << bits) - size) << bits_of<T>) / size + 1);
    first_shift_ = std::min(bits, 1);
    second_shift_ = bits - first_shift_;
  }

  HWY_INLINE T divide(T value) const {
    const Word size = magnitude_of(value);
    const auto high = static_cast<Word>(Wide{size} * multiplier_ >> bits_of<T>);
    const auto quotient = static_cast<T>((high + ((size - high) >> first_shift_)) >> second_shift_);
    const auto sign = static_cast<T>(sign_ ^ (value < 0 ? -1 : 0));
    return operators::subtract(static_cast<T>(quotient ^ sign), sign);
  }

  template <class V>
  HWY_INLINE V divide_lanes(V values) const {
    if constexpr (std::is_signed_v<T>) {
      const V sign = hn::BroadcastSignBit(values) ^ splat(values, sign_);
      return (as<T>(divide_magnitudes(as_unsigned(hn::Abs(values)))) ^ sign) - sign;
    } else {
      return divide_magnitudes(values);
    }
  }

 private:
  using Word = std::make_unsigned_t<T>;
  __extension__ using Wide = std::conditional_t < sizeof(T) == 8, unsigned __int128,
                      std::uint64_t > ;

  template <class V>
  HWY_INLINE V divide_magnitudes(V sizes) const {
    const V high = multiply_high(sizes, multiplier_);
    return hn::ShiftRightSame(high + hn::ShiftRightSame(sizes - high, first_shift_), second_shift_);
  }

  T sign_;
  Word multiplier_;
  int first_shift_;
  int second_shift_;
};

template <class T>
void divide_by_one_value(std::int64_t count, void* const* arguments, void* HWY_RESTRICT output) {
  const auto* values = static_cast<const T*>(arguments[0]);
  const T number = *static_cast<const T*>(arguments[1]);
  auto* results = static_cast<T*>(output);
  if (number == 0) return static_cast<void>(std::fill_n(results, count, 0));
  const Divisor<T> divisor(number);
  std::int64_t done = 0;
  if constexpr (width<T> >= 4) {
    const hn::ScalableTag<T> lanes;
    for (; done + width<T> <= count; done += width<T>)
      hn::StoreU(divisor.divide_lanes(hn::LoadU(lanes, values + done)), lanes, results + done);
  }
  for (; done < count; ++done) results[done] = divisor.divide(values[done]);
}

template <class T>
void modulo_one_value(std::int64_t count, void* const* arguments, void* HWY_RESTRICT output) {
  divide_by_one_value<T>(count, arguments, output);
  const auto* values = static_cast<const T*>(arguments[0]);
  const T number = *static_cast<const T*>(arguments[1]);
  auto* results = static_cast<T*>(output);
  if (number == 0) return;
  for (std::int64_t i = 0; i < count; ++i)
    results[i] = operators::subtract(values[i], operators::multiply(results[i], number));
}

template <class T, bool IsLeft>
void shift_by_one_count(std::int64_t count, void* const* arguments, void* HWY_RESTRICT output) {
  const auto* values = static_cast<const T*>(arguments[0]);
  const T number = *static_cast<const T*>(arguments[1]);
  const auto bits = static_cast<int>(number & (bits_of<T> - 1));
  auto* results = static_cast<T*>(output);
  const hn::ScalableTag<T> lanes;
  std::int64_t done = 0;
  for (; done + width<T> <= count; done += width<T>) {
    const auto loaded = hn::LoadU(lanes, values + done);
    hn::StoreU(IsLeft ? hn::ShiftLeftSame(loaded, bits) : hn::ShiftRightSame(loaded, bits), lanes,
               results + done);
  }
  for (; done < count; ++done) {
    results[done] = IsLeft ? operators::shift_left(values[done], number)
                           : operators::shift_right(values[done], number);
  }
}

/// A float with more digits than the integers have gives a quotient that truncates to theirs.
template <class T, bool GivesRest>
void divide_as_floats(std::int64_t count, void* const* arguments, void* HWY_RESTRICT output) {
  using Real = std::conditional_t<sizeof(T) == 4, double, float>;
  using Whole = std::conditional_t<std::is_same_v<T, std::uint32_t>, T, std::int32_t>;
  const auto* dividends = static_cast<const T*>(arguments[0]);
  const auto* divisors = static_cast<const T*>(arguments[1]);
  for (std::int64_t i = 0; i < count; ++i) {
    const T a = dividends[i];
    const T b = divisors[i];
    const Real real = static_cast<Real>(a) / static_cast<Real>(b == 0 ? T{1} : b);
    // Only the least int32 over -1 is too large, and it wraps to itself.
    const auto quotient = static_cast<T>(
        static_cast<Whole>(std::is_signed_v<T> && real >= Real{0x1p31} ? -real : real));
    const T result =
        GivesRest ? operators::subtract(a, operators::multiply(quotient, b)) : quotient;
    static_cast<T*>(output)[i] = b == 0 ? T{0} : result;
  }
}

xc_host_loop find_uniform(std::string_view operation, xc_dtype element) {
  return for_integer<xc_host_loop>(element, [operation]<class T>(T /*zero*/) -> xc_host_loop {
    if (operation == "divide") return &divide_by_one_value<T>;
    if (operation == "modulo") return &modulo_one_value<T>;
    if (operation == "shift_left") return &shift_by_one_count<T, true>;
    return operation == "shift_right" ? &shift_by_one_count<T, false> : nullptr;
  });
}

xc_host_loop find_division(std::string_view operation, xc_dtype element) {
  return for_integer<xc_host_loop>(element, [operation]<class T>(T /*zero*/) -> xc_host_loop {
    if constexpr (sizeof(T) < 8) {
      if (operation == "divide") return &divide_as_floats<T, false>;
      if (operation == "modulo") return &divide_as_floats<T, true>;
    }
    return nullptr;
  });
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

xc_host_loop find_uniform_loop(std::int64_t target, std::string_view operation, xc_dtype element) {
  return CROSSCAST_FOR_TARGET(target, find_uniform)(operation, element);
}

xc_host_loop find_division_loop(std::int64_t target, std::string_view operation, xc_dtype element) {
  return CROSSCAST_FOR_TARGET(target, find_division)(operation, element);
}

}  // namespace crosscast::cpu
#endif
