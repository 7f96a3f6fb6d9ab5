// One call of a built-in or an operator, and what it may give.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "column.hpp"
#include "crosscast/sdk/operation_table.hpp"

namespace crosscast::conformance {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// The results that are right.
struct Expected {
  Real value;
  /// How far from `value` they may be. With none, even a zero must have its sign.
  Real error = 0;
  std::optional<Real> alternative = std::nullopt;
  bool is_undefined = false;

  bool accepts(DType dtype, Real actual) const;
  /// "1.5 within 4 ULP"
  std::string describe(DType dtype) const;
};

inline constexpr Expected undefined{.value = 0, .is_undefined = true};

inline Expected exactly(Real value) { return {value}; }
inline Expected either(Real one, Real other) { return {.value = one, .alternative = other}; }
/// Exactly, but for the sign of a zero.
inline Expected equal_to(Real value) { return value == 0 ? either(value, -value) : exactly(value); }

/// It asks for one lane of one result.
struct Call {
  struct Argument {
    DType dtype = bool_;
    const std::uint64_t* lanes = nullptr;
    bool is_scalar = false;  ///< Its first lane stands for all.

    std::uint64_t bits(int number) const { return lanes[is_scalar ? 0 : number]; }
    Real real(int number) const { return real_of(dtype, bits(number)); }
  };

  const sdk::Operation* operation;
  DType element;
  bool is_in_function = false;
  bool flushes_subnormals = false;
  int lanes = 1;
  int lane = 0;
  int result = 0;
  /// For an atomic, the first is what the pointer points to.
  std::array<Argument, 3> arguments = {};

  // The arguments in this lane.

  Real x() const { return arguments[0].real(lane); }
  Real y() const { return arguments[1].real(lane); }
  Real z() const { return arguments[2].real(lane); }
  std::uint64_t bits(int number) const { return arguments[number].bits(lane); }
  Wide integer(int number) const;

  // The element type.

  bool is_float() const { return element == float32 || element == float64; }
  int width() const { return static_cast<int>(8 * element.size()); }
  Real epsilon() const { return ulp_of(element, 1); }
  Real smallest_normal() const { return ulp_of(element, 0) / epsilon(); }
  /// The most that one step can lose by underflow.
  Real underflow() const { return flushes_subnormals ? smallest_normal() : ulp_of(element, 0); }
  /// Whether a step toward the result is safe from overflow.
  bool can_hold(Real value) const;

  // Ways to state a result.

  /// Within the table's bound. Zeros, infinities and the simple values that belong to special
  /// arguments are exact, as C99 Annex F and OpenCL prescribe them.
  Expected close_to(Real value) const;
  Expected within_ulps(Real value, Real ulps) const;
  Expected rounded(Real value) const { return exactly(real_of(element, bits_of(element, value))); }
  Expected with_bits(std::uint64_t pattern) const;
  Expected wrapped(Wide value) const { return with_bits(static_cast<std::uint64_t>(value)); }
  Expected saturated(Wide value) const;
  /// In the body of a function, a true lane of a short vector is -1.
  Expected truth(bool holds) const;

  /// By the host's IEEE arithmetic in the element type, since rounding a Real would round twice.
  template <class Arithmetic>
  Expected in_element_type(const Arithmetic& arithmetic) const {
    const auto in = [&](auto zero) -> Real {
      const auto at = [&](int k) {
        return arguments[k].lanes ? static_cast<decltype(zero)>(arguments[k].real(lane)) : zero;
      };
      return arithmetic(at(0), at(1), at(2));
    };
    return exactly(element == float32 ? in(0.0F) : in(0.0));
  }

  /// "pown(2 (0x40000000), 3 (0x3))"
  std::string describe() const;
};

/// The meaning of one row of the table. That of an atomic is the value that it leaves in memory.
struct Rule {
  std::string_view name;
  Expected (*apply)(const Call&);
};

/// From an expression in the Call `c`.
#define CROSSCAST_RULE(name, ...)                                \
  Rule {                                                         \
    #name, [](const Call& c) -> Expected { return __VA_ARGS__; } \
  }

const Rule& rule_for(const sdk::Operation& operation);

/// The rule's answer; or `undefined`, where the device may flush an argument or the result.
Expected expected_of(const Rule& rule, const Call& call);

}  // namespace crosscast::conformance
