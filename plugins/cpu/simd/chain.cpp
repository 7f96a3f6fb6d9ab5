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

/// To reach an instruction takes longer than arithmetic on four vectors does, so the running value
/// has eight. Where a `Turn` has fewer, an instruction works on them in parts.
constexpr int parts = 8 / turn_vectors;
constexpr std::int64_t running_length = parts * turn_length;
static_assert(longest_turn % running_length == 0);

#define CROSSCAST_FOR_EACH_PART _Pragma("GCC unroll 2") for (int part = 0; part < parts; ++part)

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

template <XcFloat (*Function)(XcFloat)>
HWY_NOINLINE HWY_FLATTEN void apply_in_memory(XcFloat& x) {
  x = Function(x);
}

/// A function of one part needs all the registers, so the others must wait in memory. If it were
/// inline, the compiler would keep them there during every other instruction too.
template <XcFloat (*Function)(XcFloat)>
HWY_INLINE void apply(XcFloat (&running)[parts]) {
  if constexpr (parts == 1) {
    running[0] = Function(running[0]);
  } else {
    XcFloat values[parts];
    CROSSCAST_FOR_EACH_PART values[part] = running[part];
    for (XcFloat& x : values) apply_in_memory<Function>(x);
    CROSSCAST_FOR_EACH_PART running[part] = values[part];
  }
}

/// Where the operands of one part of the current turn are.
struct Operands {
  std::byte* const* places;
  std::int64_t position;
  int part;

  template <xc_dtype Type>
  HWY_INLINE std::byte* address(Instruction::Operand operand) const {
    return places[operand.place] + position * operand.stride +
           part * turn_length * sizeof(Bits<Type>);
  }
  template <xc_dtype From>
  HWY_INLINE XcFloat load(Instruction::Operand operand) const {
    return load_turn<From>(address<From>(operand));
  }
  HWY_INLINE XcFloat floats(Instruction::Operand operand) const {
    if (operand.is_single) return *reinterpret_cast<const float*>(places[operand.place]);
    return load<XC_FLOAT32>(operand);
  }
  HWY_INLINE XcBits bools(Instruction::Operand operand) const {
    return xc_float_bits(load<XC_BOOL>(operand));
  }
  /// Returns whether the values fit, or need not.
  template <xc_dtype To>
  HWY_INLINE bool store(XcFloat values, const Instruction& instruction) const {
    std::byte* const place = address<To>(instruction.first);
    if constexpr (To == XC_BFLOAT16) {
      return store_bfloat16(values, place, instruction.streams) || !instruction.checks;
    } else {
      return store_turn<To>(values, place, instruction.streams) || !instruction.checks;
    }
  }
};

/// Runs the statement on each part `x` of the running value, whose operands are `at`.
#define CROSSCAST_CASE(name, statement)                           \
  case Instruction::Code::name:                                   \
    CROSSCAST_FOR_EACH_PART {                                     \
      XcFloat& x = running[part];                                 \
      [[maybe_unused]] const Operands at{places, position, part}; \
      statement;                                                  \
    }                                                             \
    break;
#define CROSSCAST_FUNCTION_CASE(name) \
  case Instruction::Code::name:       \
    apply<xc_##name>(running);        \
    break;

HWY_FLATTEN bool run_chain(std::span<const Instruction> instructions, std::byte* const* places,
                           std::int64_t count) {
  bool fit = true;
  XcFloat running[parts];
  // NOLINTNEXTLINE(modernize-loop-convert): with its address taken, it would be kept in memory.
  CROSSCAST_FOR_EACH_PART running[part] = 0.F;
  for (std::int64_t position = 0; position < count; position += running_length) {
    for (const Instruction& instruction : instructions) {
      const Instruction::Operand first = instruction.first;
      const Instruction::Operand& second = instruction.second;
      // clang-format off
      switch (instruction.code) {
        CROSSCAST_DETAIL_REPRODUCIBLE(CROSSCAST_FUNCTION_CASE)
        CROSSCAST_CASE(add,            x = x + at.floats(first))
        CROSSCAST_CASE(subtract,       x = x - at.floats(first))
        CROSSCAST_CASE(subtract_from,  x = at.floats(first) - x)
        CROSSCAST_CASE(multiply,       x = x * at.floats(first))
        CROSSCAST_CASE(square,         x = x * x)
        CROSSCAST_CASE(divide,         x = x / at.floats(first))
        CROSSCAST_CASE(divide_into,    x = at.floats(first) / x)
        CROSSCAST_CASE(negate,         x = -x)
        CROSSCAST_CASE(fabs,           x = xc_magnitude(x))
        CROSSCAST_CASE(sqrt,           x = square_root(x))
        CROSSCAST_CASE(rsqrt,          x = 1.F / square_root(x))
        CROSSCAST_CASE(fma,            x = xc_fma(x, at.floats(first), at.floats(second)))
        CROSSCAST_CASE(fmax,           x = fmax(x, at.floats(first)))
        CROSSCAST_CASE(fmin,           x = fmin(x, at.floats(first)))
        CROSSCAST_CASE(clamp,          x = fmin(fmax(x, at.floats(first)), at.floats(second)))

        CROSSCAST_CASE(isfinite,       x = as_bools(xc_magnitude(x) <= FLT_MAX))
        CROSSCAST_CASE(equal,          x = as_bools(x == at.floats(first)))
        CROSSCAST_CASE(not_equal,      x = xc_as_float(xc_select(x == at.floats(first), 0U, 1U)))
        CROSSCAST_CASE(less,           x = as_bools(x < at.floats(first)))
        CROSSCAST_CASE(less_equal,     x = as_bools(x <= at.floats(first)))
        CROSSCAST_CASE(greater,        x = as_bools(at.floats(first) < x))
        CROSSCAST_CASE(greater_equal,  x = as_bools(at.floats(first) <= x))
        CROSSCAST_CASE(bit_and,        x = xc_as_float(xc_float_bits(x) & at.bools(first)))
        CROSSCAST_CASE(bit_or,         x = xc_as_float(xc_float_bits(x) | at.bools(first)))
        CROSSCAST_CASE(bit_xor,        x = xc_as_float(xc_float_bits(x) ^ at.bools(first)))
        CROSSCAST_CASE(bool_to_float,  x = xc_signed_value(xc_float_bits(x)))
        CROSSCAST_CASE(where,
                       x = xc_select(xc_float_bits(x) == 0U, at.floats(second), at.floats(first)))

        CROSSCAST_CASE(load,           x = at.floats(first))
        CROSSCAST_CASE(load_bool,      x = at.load<XC_BOOL>(first))
        CROSSCAST_CASE(load_bfloat16,  x = at.load<XC_BFLOAT16>(first))
        CROSSCAST_CASE(load_float16,   x = at.load<XC_FLOAT16>(first))
        CROSSCAST_CASE(store,          at.store<XC_FLOAT32>(x, instruction))
        CROSSCAST_CASE(store_bool,     at.store<XC_BOOL>(x, instruction))
        CROSSCAST_CASE(store_bfloat16, fit &= at.store<XC_BFLOAT16>(x, instruction))
        CROSSCAST_CASE(store_float16,  fit &= at.store<XC_FLOAT16>(x, instruction))
        // clang-format on
        case Instruction::Code::prefetch:
          for (std::int64_t line = 0; line < running_length * first.stride; line += cache_line)
            hwy::Prefetch(places[first.place] + position * first.stride + prefetch_distance + line);
          break;
      }
    }
  }
  return fit;
}

#undef CROSSCAST_FUNCTION_CASE
#undef CROSSCAST_CASE
#undef CROSSCAST_FOR_EACH_PART

ChainKernel find_chain() { return {&run_chain, running_length}; }

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

ChainKernel chain_kernel(std::int64_t target) { return CROSSCAST_FOR_TARGET(target, find_chain)(); }

}  // namespace crosscast::cpu
#endif
