// The error of each built-in that has a bound in ULPs, against MPFR, on every device present.
#include <mpfr.h>

#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <string_view>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;

namespace {

class Number {
 public:
  explicit Number(double value = 0) {
    mpfr_init2(&value_, 128);
    mpfr_set_d(&value_, value, MPFR_RNDN);
  }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() { mpfr_clear(&value_); }
  mpfr_ptr get() { return &value_; }

 private:
  std::remove_pointer_t<mpfr_ptr> value_;
};

using Reference = void (*)(mpfr_ptr result, mpfr_ptr x, mpfr_ptr y);

template <auto Function>
void of_one(mpfr_ptr result, mpfr_ptr x, mpfr_ptr /*y*/) {
  Function(result, x, MPFR_RNDN);
}
template <auto Function>
void of_two(mpfr_ptr result, mpfr_ptr x, mpfr_ptr y) {
  Function(result, x, y, MPFR_RNDN);
}
template <auto Function>
void with_integer(mpfr_ptr result, mpfr_ptr x, mpfr_ptr y) {
  Function(result, x, mpfr_get_si(y, MPFR_RNDN), MPFR_RNDN);
}
/// Multiplies or divides by the degrees in a radian.
template <auto Function>
void angle(mpfr_ptr result, mpfr_ptr x, mpfr_ptr /*y*/) {
  mpfr_const_pi(result, MPFR_RNDN);
  mpfr_ui_div(result, 180, result, MPFR_RNDN);
  Function(result, x, result, MPFR_RNDN);
}

#define OF_ONE(name) {#name, of_one<mpfr_##name>}
#define OF_TWO(name) {#name, of_two<mpfr_##name>}
const std::map<std::string_view, Reference> references{OF_ONE(acos),
                                                       OF_ONE(acosh),
                                                       OF_ONE(acospi),
                                                       OF_ONE(asin),
                                                       OF_ONE(asinh),
                                                       OF_ONE(asinpi),
                                                       OF_ONE(atan),
                                                       OF_TWO(atan2),
                                                       OF_TWO(atan2pi),
                                                       OF_ONE(atanh),
                                                       OF_ONE(atanpi),
                                                       OF_ONE(cbrt),
                                                       OF_ONE(cos),
                                                       OF_ONE(cosh),
                                                       OF_ONE(cospi),
                                                       OF_ONE(erf),
                                                       OF_ONE(erfc),
                                                       OF_ONE(exp),
                                                       OF_ONE(exp10),
                                                       OF_ONE(exp2),
                                                       OF_ONE(expm1),
                                                       OF_TWO(hypot),
                                                       OF_ONE(log),
                                                       OF_ONE(log10),
                                                       OF_ONE(log1p),
                                                       OF_ONE(log2),
                                                       OF_TWO(pow),
                                                       OF_TWO(powr),
                                                       OF_ONE(sin),
                                                       OF_ONE(sinh),
                                                       OF_ONE(sinpi),
                                                       OF_ONE(sqrt),
                                                       OF_ONE(tan),
                                                       OF_ONE(tanh),
                                                       OF_ONE(tanpi),
                                                       {"pown", with_integer<mpfr_pow_si>},
                                                       {"rootn", with_integer<mpfr_rootn_si>},
                                                       {"rsqrt", of_one<mpfr_rec_sqrt>},
                                                       {"tgamma", of_one<mpfr_gamma>},
                                                       {"sincos", of_one<mpfr_sin>},
                                                       {"degrees", angle<mpfr_mul>},
                                                       {"radians", angle<mpfr_div>}};

/// In units in the last place of T. Zero if both are NaN, or both beyond T's range.
template <class T>
double error_of(T actual, mpfr_ptr exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(mpfr_get_ld(exact, MPFR_RNDN));
  if (!std::isfinite(rounded) || !std::isfinite(actual)) {
    return actual == rounded || (std::isnan(actual) && std::isnan(rounded)) ? 0 : HUGE_VAL;
  }
  const long exponent = mpfr_zero_p(exact)
                            ? Limits::min_exponent
                            : std::max<long>(mpfr_get_exp(exact), Limits::min_exponent);
  Number difference(actual);
  mpfr_sub(difference.get(), difference.get(), exact, MPFR_RNDN);
  mpfr_mul_2si(difference.get(), difference.get(), Limits::digits - exponent, MPFR_RNDN);
  return std::abs(mpfr_get_d(difference.get(), MPFR_RNDN));
}

template <class T>
void check_bounds(const xc::Device& device) {
  constexpr int count = 1500;
  std::mt19937_64 random(sizeof(T));
  const auto real = [&] {
    const double fraction = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
    return static_cast<T>(std::ldexp(fraction, static_cast<int>(random() % 16) - 6));
  };
  std::vector<T> x(count);
  std::vector<T> y(count);
  std::vector<int> n(count);
  for (int k = 0; k < count; ++k) {
    x[k] = real();
    y[k] = real();
    n[k] = (k % 9 + 1) * (k % 2 == 0 ? 1 : -1);
  }
  const xc::Array xs = xc::from_values(device, x);
  const xc::Array ys = xc::from_values(device, y);
  const xc::Array ns = xc::from_values(device, n);

  std::vector<const xc::sdk::Operation*> rows;
  std::vector<xc::Output> outputs;
  for (const xc::sdk::Operation& row : xc::sdk::builtins) {
    if (row.ulps <= 0) continue;
    std::vector<xc::Expression> arguments{xs};
    if (row.parameters.size() == 2) arguments.emplace_back(row.takes('i') ? ns : ys);
    rows.push_back(&row);
    outputs.push_back({xc::empty_like(xs), xc::apply_builtin(row.name, arguments)});
  }
  // In two passes, each of which any device has parameters enough for.
  const auto middle = outputs.begin() + std::ssize(outputs) / 2;
  xc::assign({outputs.begin(), middle});
  xc::assign({middle, outputs.end()});

  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto actual = outputs[row].destination.to_vector<T>();
    double worst = 0;
    T worst_at = 0;
    for (int k = 0; k < count; ++k) {
      Number exact;
      references.at(rows[row]->name)(exact.get(), Number(x[k]).get(),
                                     Number(rows[row]->takes('i') ? n[k] : double{y[k]}).get());
      if (const double error = error_of(actual[k], exact.get()); error > worst) {
        worst = error;
        worst_at = x[k];
      }
    }
    CAPTURE(device, rows[row]->name, xs.dtype(), worst_at);
    CHECK(worst <= rows[row]->ulps);
  }
}

}  // namespace

TEST_CASE("each built-in is within its bound of MPFR's result") {
  for (const xc::Device& device : xc::Runtime().devices()) {
    check_bounds<float>(device);
    check_bounds<double>(device);
  }
}
