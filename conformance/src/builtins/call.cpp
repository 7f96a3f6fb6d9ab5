#include "builtins/call.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <span>

#include "bits.hpp"
#include "builtins/float_rules.hpp"
#include "builtins/geometric_rules.hpp"
#include "builtins/integer_rules.hpp"
#include "builtins/number_rules.hpp"
#include "case.hpp"
#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

constexpr const Rule* find_rule(std::string_view name) {
  using Rules = std::span<const Rule>;
  for (const Rules family : {Rules(rules::floats), Rules(rules::geometric), Rules(rules::integers),
                             Rules(rules::numbers)}) {
    for (const Rule& rule : family) {
      if (rule.name == name) return &rule;
    }
  }
  return nullptr;
}

#define CROSSCAST_REQUIRE_RULE(name, ...) \
  static_assert(find_rule(#name)->apply, "the conformance suite needs a rule for " #name);
CROSSCAST_BUILTINS(CROSSCAST_REQUIRE_RULE)
CROSSCAST_OPERATORS(CROSSCAST_REQUIRE_RULE)
#undef CROSSCAST_REQUIRE_RULE

bool is_same(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// The power of two that follows the largest finite value.
Real overflow_of(DType dtype) { return std::ldexp(Real{1}, number_format(dtype).bias + 1); }

bool has_special_argument(const Call& call) {
  return std::any_of(call.arguments.begin(), call.arguments.end(), [&](const auto& argument) {
    return argument.lanes != nullptr && !std::isnormal(argument.real(call.lane));
  });
}

bool has_subnormal_argument(const Call& call) {
  const bool is_whole = call.operation->takes('V');
  for (const Call::Argument& argument : call.arguments) {
    for (int lane = 0; argument.lanes != nullptr && lane < call.lanes; ++lane) {
      if (!is_whole && lane != call.lane) continue;
      if (is_subnormal(argument.dtype, argument.real(lane))) return true;
    }
  }
  return false;
}

}  // namespace

bool Expected::accepts(DType dtype, Real actual) const {
  if (is_undefined || is_same(value, actual)) return true;
  if (error == 0) return alternative && is_same(*alternative, actual);
  if (!std::isinf(actual)) return std::fabs(actual - value) <= error;
  return std::signbit(actual) == std::signbit(value) &&
         std::fabs(value) + error >= overflow_of(dtype);
}

std::string Expected::describe(DType dtype) const {
  const auto digits = std::setprecision(dtype == float32 ? 10 : 20);
  if (alternative) return text(digits, value, " or ", *alternative);
  if (error == 0) return text(digits, value);
  return text(digits, value, " within ", std::setprecision(4), error / ulp_of(dtype, value),
              " ULP");
}

Wide Call::integer(int number) const {
  const Format& format = number_format(arguments[number].dtype);
  const Wide pattern = bits(number);
  return bits(number) <= format.largest ? pattern : pattern - (Wide{1} << format.width);
}

bool Call::can_hold(Real value) const { return std::fabs(value) < overflow_of(element) / 2; }

Expected Call::close_to(Real value) const {
  if (operation->ulps == 0) return rounded(value);
  if (has_special_argument(*this)) {
    // The reference itself may be a little off a value such as atan2pi(inf, -inf) = 0.75.
    const Expected simple = rounded(value);
    const Real noise = 4 * std::numeric_limits<Real>::epsilon() * std::fabs(value);
    if (std::fabs(simple.value - value) <= noise) return simple;
  }
  return within_ulps(value, operation->ulps);
}

Expected Call::within_ulps(Real value, Real ulps) const {
  if (value == 0 || !std::isfinite(value)) return exactly(value);
  return {value, ulps * ulp_of(element, value)};
}

Expected Call::with_bits(std::uint64_t pattern) const {
  return exactly(real_of(element, pattern & number_format(element).mask()));
}

Expected Call::saturated(Wide value) const {
  const Format& format = number_format(element);
  return wrapped(std::clamp(value, -Wide{format.limit(true)}, Wide{format.limit(false)}));
}

Expected Call::truth(bool holds) const {
  if (!holds) return exactly(0);
  return exactly(is_in_function && lanes > 1 ? -1 : 1);
}

std::string Call::describe() const {
  std::string list;
  for (const Argument& argument : arguments) {
    if (argument.lanes == nullptr) break;
    if (!list.empty()) list += ", ";
    if (!operation->takes('V')) {
      list += describe_bits(argument.dtype, argument.bits(lane));
      continue;
    }
    for (int number = 0; number < lanes; ++number) {
      list +=
          text(number == 0 ? "{" : ", ", Scalar::from_bits(argument.dtype, argument.bits(number)));
    }
    list += "}";
  }
  return text(operation->name, "(", list, ")");
}

const Rule& rule_for(const sdk::Operation& operation) { return *find_rule(operation.name); }

Expected expected_of(const Rule& rule, const Call& call) {
  const Expected expected = rule.apply(call);
  if (!call.flushes_subnormals || call.element != float32) return expected;
  // A result that rounds up to the smallest normal value may have been flushed before that.
  const bool is_tiny =
      expected.value != 0 && std::fabs(expected.value) <= call.smallest_normal() + expected.error;
  return is_tiny || has_subnormal_argument(call) ? undefined : expected;
}

}  // namespace crosscast::conformance
