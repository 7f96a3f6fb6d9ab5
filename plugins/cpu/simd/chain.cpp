#include "simd/targets.hpp"

#include <hwy/cache_control.h>

#include <cfloat>

#include "crosscast/sdk/dialect/elementary.hpp"
#include "simd/chain.hpp"
#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/chain.cpp"
#include <hwy/foreach_target.h>

#include "simd/convert-inl.hpp"
#include "simd/turn-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

static_assert(longest_turn % turn_length == 0);

template <xc_dtype From>
HWY_INLINE XcFloat load_turn(const std::byte* address) {
  XcFloat values;
  CROSSCAST_FOR_EACH_VECTOR {
    const auto bits = load(hn::Rebind<Bits<From>, hn::ScalableTag<float>>(),
                           address + k * vector_length * sizeof(Bits<From>));
    if constexpr (From == XC_BOOL) {
      values.vectors[k] = as<float>(resize<std::uint32_t>(bits));
    } else {
      values.vectors[k] = decode<From>(bits);
    }
  }
  return values;
}

/// Stores `Count` vectors end to end.
template <int Count, class V>
HWY_INLINE void store_all(const V* vectors, std::byte* address, bool streams) {
  constexpr std::size_t size = hn::MaxLanes(hn::DFromV<V>()) * sizeof(Lane<V>);
  if (size >= 16 && streams && reinterpret_cast<std::uintptr_t>(address) % size == 0) {
#pragma GCC unroll 8
    for (int k = 0; k < Count; ++k) stream(vectors[k], address + k * size);
  } else {
#pragma GCC unroll 8
    for (int k = 0; k < Count; ++k) store(vectors[k], address + k * size);
  }
}

/// Returns whether all the values fit.
template <xc_dtype To>
HWY_INLINE bool store_turn(XcFloat values, std::byte* address, bool streams) {
  auto misfits = hn::Zero(word_lanes);
  hn::Vec<hn::Rebind<Bits<To>, hn::ScalableTag<float>>> codes[turn_vectors];
  CROSSCAST_FOR_EACH_VECTOR {
    if constexpr (To == XC_BOOL) {
      codes[k] = resize<std::uint8_t>(as_unsigned(values.vectors[k]));
    } else {
      codes[k] = float_to_float<To, XC_MODE_CHECKED>(values.vectors[k], misfits);
    }
  }
  store_all<turn_vectors>(codes, address, streams);
  return hn::AllTrue(word_lanes, misfits == hn::Zero(word_lanes));
}

/// Whether the sum of each lane's squares is below a limit, which it is not if one is NaN.
HWY_INLINE bool has_small_squares(XcFloat values, float limit) {
  auto sum = hn::Set(float_lanes, 1);  // With this, no step underflows.
  // NOLINTNEXTLINE(modernize-loop-convert): the macro's loop is unrolled.
  CROSSCAST_FOR_EACH_VECTOR sum = hn::MulAdd(values.vectors[k], values.vectors[k], sum);
  return hn::AllTrue(float_lanes, sum < hn::Set(float_lanes, limit));
}

HWY_INLINE bool store_bfloat16(XcFloat values, std::byte* address, bool streams) {
#if HWY_TARGET != HWY_SCALAR
  if (HWY_LIKELY(has_small_squares(values, FLT_MAX))) {
    hn::Vec<hn::ScalableTag<std::uint16_t>> codes[turn_vectors / 2];
#pragma GCC unroll 4
    for (int k = 0; k < turn_vectors; k += 2)
      codes[k / 2] = encode_finite_bfloat16(values.vectors[k], values.vectors[k + 1]);
    store_all<turn_vectors / 2>(codes, address, streams);
    return true;
  }
#endif
  return store_turn<XC_BFLOAT16>(values, address, streams);
}

HWY_INLINE XcFloat one_at_a_time(XcFloat angles, float (*function)(float)) {
  std::array<float, turn_length> values;
  auto* const bytes = reinterpret_cast<std::byte*>(values.data());
  store_turn<XC_FLOAT32>(angles, bytes, /*streams=*/false);
  for (float& value : values) value = function(value);
  return load_turn<XC_FLOAT32>(bytes);
}

HWY_INLINE bool are_small_angles(XcFloat angles) {
  return has_small_squares(angles, XC_LARGE_ANGLE * XC_LARGE_ANGLE);
}

HWY_INLINE XcFloat xc_sin(XcFloat x) {
  if (HWY_LIKELY(are_small_angles(x))) return xc_sin_of_reduced(x, xc_reduce_small_angle(x));
  return one_at_a_time(x, dialect::elementary::sin);
}

HWY_INLINE XcFloat xc_cos(XcFloat x) {
  if (HWY_LIKELY(are_small_angles(x))) return xc_cos_of_reduced(xc_reduce_small_angle(x));
  return one_at_a_time(x, dialect::elementary::cos);
}

HWY_INLINE XcFloat as_bools(Truths truths) { return xc_as_float(xc_select(truths, 1U, 0U)); }
// NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself.
HWY_INLINE XcFloat fmax(XcFloat x, XcFloat y) { return xc_select(x == x, xc_at_least(x, y), y); }
HWY_INLINE XcFloat fmin(XcFloat x, XcFloat y) { return xc_select(x == x, xc_at_most(x, y), y); }
// NOLINTEND(misc-redundant-expression)

/// Where the operands of the current turn are.
struct Operands {
  std::byte* const* places;
  std::int64_t position;

  HWY_INLINE std::byte* address(Instruction::Operand operand) const {
    return places[operand.place] + position * operand.stride;
  }
  HWY_INLINE XcFloat floats(Instruction::Operand operand) const {
    if (operand.is_single) return *reinterpret_cast<const float*>(places[operand.place]);
    return load_turn<XC_FLOAT32>(address(operand));
  }
  HWY_INLINE XcBits bools(Instruction::Operand operand) const {
    return xc_float_bits(load_turn<XC_BOOL>(address(operand)));
  }
};

HWY_FLATTEN bool run_chain(std::span<const Instruction> instructions, std::byte* const* places,
                           std::int64_t count) {
  bool fit = true;
  XcFloat x = 0.F;
  for (Operands at{places, 0}; at.position < count; at.position += turn_length) {
    for (const Instruction& instruction : instructions) {
      const Instruction::Operand first = instruction.first;
      using Code = Instruction::Code;
      // clang-format off
      switch (instruction.code) {
#define CROSSCAST_CASE(name) case Code::name: x = xc_##name(x); break;
        CROSSCAST_DETAIL_REPRODUCIBLE(CROSSCAST_CASE)
#undef CROSSCAST_CASE
        case Code::add:           x = x + at.floats(first); break;
        case Code::subtract:      x = x - at.floats(first); break;
        case Code::subtract_from: x = at.floats(first) - x; break;
        case Code::multiply:      x = x * at.floats(first); break;
        case Code::square:        x = x * x; break;
        case Code::divide:        x = x / at.floats(first); break;
        case Code::divide_into:   x = at.floats(first) / x; break;
        case Code::negate:        x = -x; break;
        case Code::fabs:          x = xc_magnitude(x); break;
        case Code::sqrt:          x = square_root(x); break;
        case Code::rsqrt:         x = 1.F / square_root(x); break;
        case Code::fma:   x = xc_fma(x, at.floats(first), at.floats(instruction.second)); break;
        case Code::fmax:  x = fmax(x, at.floats(first)); break;
        case Code::fmin:  x = fmin(x, at.floats(first)); break;
        case Code::clamp: x = fmin(fmax(x, at.floats(first)), at.floats(instruction.second)); break;

        case Code::isfinite:      x = as_bools(xc_magnitude(x) <= FLT_MAX); break;
        case Code::equal:         x = as_bools(x == at.floats(first)); break;
        case Code::not_equal:     x = xc_as_float(xc_select(x == at.floats(first), 0U, 1U)); break;
        case Code::less:          x = as_bools(x < at.floats(first)); break;
        case Code::less_equal:    x = as_bools(x <= at.floats(first)); break;
        case Code::greater:       x = as_bools(at.floats(first) < x); break;
        case Code::greater_equal: x = as_bools(at.floats(first) <= x); break;
        case Code::bit_and:       x = xc_as_float(xc_float_bits(x) & at.bools(first)); break;
        case Code::bit_or:        x = xc_as_float(xc_float_bits(x) | at.bools(first)); break;
        case Code::bit_xor:       x = xc_as_float(xc_float_bits(x) ^ at.bools(first)); break;
        case Code::bool_to_float: x = xc_signed_value(xc_float_bits(x)); break;
        case Code::where:
          x = xc_select(xc_float_bits(x) == 0U, at.floats(instruction.second), at.floats(first));
          break;

        case Code::load:          x = at.floats(first); break;
        case Code::load_bool:     x = load_turn<XC_BOOL>(at.address(first)); break;
        case Code::load_bfloat16: x = load_turn<XC_BFLOAT16>(at.address(first)); break;
        case Code::load_float16:  x = load_turn<XC_FLOAT16>(at.address(first)); break;
        // clang-format on
        case Code::store:
          store_turn<XC_FLOAT32>(x, at.address(first), instruction.streams);
          break;
        case Code::store_bool:
          store_turn<XC_BOOL>(x, at.address(first), instruction.streams);
          break;
        case Code::store_bfloat16:
          fit &= store_bfloat16(x, at.address(first), instruction.streams) || !instruction.checks;
          break;
        case Code::store_float16:
          fit &= store_turn<XC_FLOAT16>(x, at.address(first), instruction.streams) ||
                 !instruction.checks;
          break;
        case Code::prefetch:
          for (std::int64_t line = 0; line < turn_length * first.stride; line += cache_line)
            hwy::Prefetch(at.address(first) + prefetch_distance + line);
          break;
      }
    }
  }
  return fit;
}

ChainKernel find_chain() { return {&run_chain, turn_length}; }

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

ChainKernel chain_kernel(std::int64_t target) { return CROSSCAST_FOR_TARGET(target, find_chain)(); }

}  // namespace crosscast::cpu
#endif
