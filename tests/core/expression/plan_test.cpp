// What a plan keeps from one run to the next, and what it must look at again.

#include <cstdint>
#include <memory>
#include <random>
#include <set>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

std::vector<int> ints(const xc::Array& array) { return array.to_vector<int>(); }

/// A device in host memory that computes nothing, and keeps a mark in each memo.
struct Remembering {
  struct Plugin : xc::sdk::Plugin {
    explicit Plugin(Remembering& rig) : table{sizeof(xc_expressions), &rig, &evaluate, &describe} {}
    const void* extension(std::string_view name) noexcept override {
      return name == XC_EXTENSION_EXPRESSIONS ? &table : nullptr;
    }
    xc_expressions table;
  };

  static xc_status describe(void*, const xc_graph*, xc_sink*, xc_sink*) { return XC_OK; }

  static xc_status evaluate(void* context, const xc_graph* graph, xc_sink*) {
    auto& rig = *static_cast<Remembering*>(context);
    if (graph->memo == nullptr) return XC_OK;
    rig.graphs.insert(graph);
    if (graph->memo->value != nullptr) return XC_OK;
    ++rig.marks_made;
    graph->memo->value = context;
    graph->memo->destroy = [](void* value) { ++static_cast<Remembering*>(value)->marks_destroyed; };
    return XC_OK;
  }

  std::set<const xc_graph*> graphs;
  int marks_made = 0;
  int marks_destroyed = 0;
  xc::Runtime runtime = runtime_with({linked_backend("memo", [this](const xc::sdk::Host& host) {
    host.register_plugin(std::make_unique<Plugin>(*this));
    host.register_device({.description = "memo", .container = XC_CONTAINER_HOST});
  })});
  xc::Device device = runtime.device("memo");
};

}  // namespace

TEST_CASE_METHOD(Remembering, "a plugin gets one graph and one memo for all of a plan's runs") {
  const xc::Array x = xc::zeros(device, {4}, xc::float32);
  const xc::Array step = xc::constant(device, {4}, 1.0F);
  x.assign(x + step);
  CHECK(marks_made == 0);
  {
    const xc::ExpressionPlan plan({{x, x + step}});
    for (int turn = 0; turn < 3; ++turn) {
      step.fill(turn);
      plan.run();
    }
    CHECK(graphs.size() == 1);
    CHECK(marks_made == 1);
    CHECK(marks_destroyed == 0);
  }
  CHECK(marks_destroyed == 1);
}

TEST_CASE("a copy's plan serves other arrays, however they lie") {
  const xc::Device cpu = runtime_with().cpu();
  const xc::Array rows = xc::from_values(cpu, {{1, 2, 3, 4}, {5, 6, 7, 8}});
  const xc::Array out = xc::zeros(cpu, {2, 4}, xc::int32);
  const auto reversed = [](const xc::Array& row) { return row.slice(0, {.step = -1}); };
  const xc::Plan plan(reversed(rows[0]), out[0]);

  plan.run(reversed(rows[1]), out[1]);
  CHECK(ints(out) == std::vector{0, 0, 0, 0, 8, 7, 6, 5});
  plan.run(rows, out);
  CHECK(ints(out) == ints(rows));
  plan.run(reversed(out[0]), out[0]);
  CHECK(ints(out[0]) == std::vector{4, 3, 2, 1});
  plan.run(reversed(xc::constant(cpu, {4}, 9)), out[0]);
  CHECK(ints(out[0]) == std::vector{9, 9, 9, 9});
  CHECK_ERROR(invalid_argument, "read-only", plan.run(reversed(rows[1]), out[1].read_only()));

  const xc::Plan nothing_to_do(out[0], out[0]);
  nothing_to_do.run(rows[1], out[0]);
  CHECK(ints(out[0]) == ints(rows[1]));
}

TEST_CASE("many rows or columns of one matrix are written without a temporary array") {
  const int axis = GENERATE(0, 1);
  const xc::Array matrix = xc::zeros(runtime_with().cpu(), {300, 300}, xc::int32);
  std::vector<xc::Output> outputs;
  outputs.reserve(300);
  for (int k = 0; k < 300; ++k)
    outputs.push_back({matrix.index(axis, k), matrix.index(axis, k) + k});
  const xc::ExpressionPlan plan(outputs);
  CHECK_THAT(to_string(plan), !contains("temporary"));
  plan.run();
  CHECK(xc::min(matrix == xc::element_index(axis)).as<bool>());
}

TEST_CASE("views of one array that overlap in any way act as if all were read first") {
  std::mt19937 random(GENERATE(range(0U, 200U)));
  const auto pick = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const xc::Device cpu = runtime_with().cpu();
  const xc::Array actual =
      xc::from_function(cpu, {8, 8}, [](std::int64_t position) { return position; }, xc::int32);
  const xc::Array before = actual.clone();
  const xc::Array expected = actual.clone();
  // Gives a function that takes one view, of 2 x 2 elements, of any of the three.
  const auto any_view = [&] {
    const auto slice = [&] {
      const int step = pick(1, 4);
      const int start = pick(0, 7 - step);
      return pick(0, 3) > 0 ? xc::Slice{start, start + step + 1, step}
                            : xc::Slice{start + step, start - 9, -step};
    };
    return [rows = slice(), columns = slice(), flips = pick(0, 3) == 0](const xc::Array& array) {
      return (flips ? array.transpose() : array).slice({rows, columns});
    };
  };

  std::vector<xc::Output> outputs;
  for (int k = pick(1, 6); k > 0; --k) {
    const auto from = any_view();
    const auto to = pick(0, 3) == 0 ? from : any_view();
    outputs.push_back({to(actual), from(actual) + 100 * k});
    to(expected).assign(from(before) + 100 * k);
  }
  xc::assign(outputs);
  CHECK(ints(actual) == ints(expected));
}
