// Which expressions the example plugin takes over. tests/package runs the conformance suite on it.
#include <string_view>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;

namespace {

struct ComputingToy {
  int translations = 0;
  xc::Runtime runtime{xc::Config{.backends = {{{.name = "toy", .path = TOY_INTEGERS_PLUGIN}}},
                                 .log = [this](xc::LogLevel, std::string_view message) {
                                   if (message.find("translated a graph") != std::string_view::npos)
                                     ++translations;
                                 }}};
  xc::Array x = xc::from_values(runtime.device("toy"), {1, -2, 3, 40}, xc::int32);
  xc::Array out = xc::empty_like(x);
};

}  // namespace

TEST_CASE_METHOD(ComputingToy, "the toy computes with int32, and translates a plan once") {
  const xc::ExpressionPlan plan({{out, x * x - x.slice(0, {.step = -1}) + 7}});
  CHECK_FALSE(plan.is_staged());
  CHECK(plan.source() == "L*L-S+W");
  plan.run();
  CHECK(out.to_vector<int>() == std::vector({-32, 8, 18, 1606}));
  x.set({0}, 10);
  plan.run();
  CHECK(out.to_vector<int>() == std::vector({67, 8, 18, 1597}));
  CHECK(translations == 1);
}

TEST_CASE_METHOD(ComputingToy, "what the toy declines is staged, and still right") {
  const xc::ExpressionPlan quotient({{out, x / 2}});
  CHECK(quotient.is_staged());
  quotient.run();
  CHECK(out.to_vector<int>() == std::vector({0, -1, 1, 20}));

  const xc::Array square = x.reshape({2, 2});
  const xc::ExpressionPlan two_axes({{out.reshape({2, 2}), square + square.transpose()}});
  CHECK(two_axes.is_staged());
  two_axes.run();
  CHECK(out.to_vector<int>() == std::vector({2, 1, 1, 80}));
  CHECK(translations == 0);
}
