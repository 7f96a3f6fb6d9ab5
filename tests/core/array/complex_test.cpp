// Complex arrays, which are copied, converted, viewed as parts and stored.

#include <complex>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Complex = std::complex<double>;
using Values = std::vector<Complex>;

TEST_CASE("std::complex is an element, on any device", "[complex]") {
  const FakeBackend fake({.kernels = Kernels::strided});
  const xc::Runtime runtime = runtime_with({fake.config()});
  const xc::Device device = runtime.device(GENERATE("cpu", "fake"));
  const xc::Array z = xc::from_values(device, Values{{1.5, -2}, {3, 0}, {0, 0.25}},
                                      GENERATE(xc::complex64, xc::complex128));

  CHECK(z.get<Complex>({0}) == Complex(1.5, -2));
  CHECK(z.imag().to_vector<double>() == std::vector{-2.0, 0.0, 0.25});
  CHECK(to_string(z.slice(0, {0, 2})).starts_with("[1.5-2j,   3+0j]"));
  z.real().assign(z.real() * 2);
  z.set({2}, 7);
  CHECK(z.to_vector<Complex>() == Values{{3, -2}, {6, 0}, {7, 0}});
  CHECK(xc::take(z, xc::from_values(device, {2, 0})).to_vector<Complex>() ==
        Values{{7, 0}, {3, -2}});
  // An older plugin moves them as words.
  CHECK_FALSE(xc::Plan(z.slice(0, {{}, {}, -1}), xc::empty_like(z)).is_staged());

  const xc::ConversionError error = misfit_of([&] { z.to(xc::float32); });
  CHECK_THAT(error.what(), contains("[0] = 3-2j has an imaginary part"));
  CHECK(error.imaginary().as<int>() == -2);
  CHECK_ERROR(invalid_argument, "real() and imag()", z.get({0}));
  CHECK_ERROR(invalid_argument, "not complex", z.real().imag());
}

TEST_CASE("nothing is computed with complex numbers", "[complex]") {
  const xc::Array z = xc::constant(runtime_with().cpu(), {4}, 1, xc::complex64);
  const char* const rule = "only copied, converted and stored";
  CHECK_ERROR(invalid_argument, rule, z + 1);
  CHECK_ERROR(invalid_argument, rule, z == z);
  CHECK_ERROR(invalid_argument, rule, sqrt(z));
  CHECK_ERROR(invalid_argument, rule, xc::sum(z));
  CHECK_ERROR(invalid_argument, rule, xc::mean(z));
  CHECK_ERROR(invalid_argument, rule, xc::sort(z));
  CHECK_ERROR(invalid_argument, rule, xc::inclusive_scan(z));
  CHECK_ERROR(invalid_argument, rule, xc::histogram(z, 2));
  CHECK(xc::evaluate(cast(z, xc::int8) + 1, xc::complex128).to_vector<Complex>() == Values(4, 2));
}
