// Times the later runs of a plan, and `assign` without one, for plans.py. Making the plan, and its
// first run, are not timed.
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "calls.hpp"
#include "crosscast/crosscast.hpp"

namespace xc = crosscast;
using bench::attempt;

namespace {

template <class Work>
double seconds_after_first(std::int64_t calls, const Work& work) {
  work();
  return bench::seconds_of(calls, work);
}

/// A formula of `x` and `y`, with an output for each row of `rows`.
std::vector<xc::Output> outputs_of(std::string_view formula, const xc::Array& x, const xc::Array& y,
                                   const xc::Array& rows) {
  std::vector<xc::Output> outputs;
  for (std::int64_t row = 0; row < rows.shape()[0]; ++row) {
    xc::Expression value = x * y + (row + 1);
    if (formula == "long") {
      for (int term = 1; term < 32; ++term) value = value * x + term;
    } else if (formula != "small") {
      throw std::invalid_argument("there is no formula " + std::string(formula));
    }
    outputs.push_back({rows.index(0, row), value});
  }
  return outputs;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* bench_time_plan(const xc::Array* source, const xc::Array* destination,
                            std::int64_t calls, double* seconds) {
  return attempt([&] {
    const xc::Plan plan(*source, *destination);
    *seconds = seconds_after_first(calls, [&] { plan.run(); });
  });
}

/// The plan is made for the first two arrays, and is run on the other two.
const char* bench_time_plan_on_others(const xc::Array* first_source,
                                      const xc::Array* first_destination, const xc::Array* source,
                                      const xc::Array* destination, std::int64_t calls,
                                      double* seconds) {
  return attempt([&] {
    const xc::Plan plan(*first_source, *first_destination);
    *seconds = seconds_after_first(calls, [&] { plan.run(*source, *destination); });
  });
}

const char* bench_time_assign(const char* formula, const xc::Array* x, const xc::Array* y,
                              const xc::Array* rows, std::int64_t calls, double* seconds) {
  return attempt([&] {
    const std::vector<xc::Output> outputs = outputs_of(formula, *x, *y, *rows);
    *seconds = seconds_after_first(calls, [&] { xc::assign(outputs); });
  });
}

const char* bench_time_expression_plan(const char* formula, const xc::Array* x, const xc::Array* y,
                                       const xc::Array* rows, std::int64_t calls, double* seconds) {
  return attempt([&] {
    const xc::ExpressionPlan plan(outputs_of(formula, *x, *y, *rows));
    *seconds = seconds_after_first(calls, [&] { plan.run(); });
  });
}

}  // extern "C"
#pragma GCC visibility pop
