// Whichever allocation fails in the kit, the caller gets an error and nothing leaks.
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "each_allocation.hpp"
#include "kit/least_driver.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;
using namespace xc::testing;

TEST_CASE_METHOD(Least, "memory may run out while the kit starts") {
  CHECK(fail_each_allocation([&] { runtime(); }) > 100);
}

TEST_CASE_METHOD(Least, "memory may run out while the kit compiles or launches") {
  const std::map<std::string, std::function<void(const xc::Array&)>> works{
      {"copy", [](const xc::Array& x) { x.transpose().to(xc::float16, xc::Mode::saturate); }},
      {"expression", [](const xc::Array& x) { xc::evaluate(exp(x) * x[0] + 1); }},
      {"reduction", [](const xc::Array& x) { xc::sum_along(x, {0}); }},
      {"scan", [](const xc::Array& x) { xc::inclusive_scan_along(x, 1); }},
      {"sort", [](const xc::Array& x) { xc::sort(x[0]); }},
      {"quantize", [](const xc::Array& x) { xc::dequantize(xc::quantize(x, "mxfp4")); }},
      {"stream", [](const xc::Array& x) {
         const xc::Stream stream(x.device());
         xc::copy_async(x, xc::empty_like(x, xc::float64), stream);
         stream.record().wait();
       }}};
  for (const auto& [name, work] : works) {
    CAPTURE(name);
    // Each trial has a new device, which has compiled nothing yet.
    std::optional<xc::Array> x;
    const auto renew = [&](bool /*has_failed*/) {
      launches = decltype(launches)();
      x = xc::zeros(runtime().cpu(), {2, 32}, xc::float32);
      x = x->to(x->device().runtime().device("least"));
    };
    renew(false);
    CHECK(fail_each_allocation([&, &work = work] { work(x.value()); }, renew) > 10);
  }
}
