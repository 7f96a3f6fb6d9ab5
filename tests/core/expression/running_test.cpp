// What the core hands to a plugin, and what it does for a plugin that takes nothing.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Strings = std::vector<std::string>;

namespace {

xc::Array arange(const xc::Device& device, const xc::Dims& shape, xc::DType dtype = xc::int32) {
  return xc::from_function(device, shape, [](std::int64_t position) { return position; }, dtype);
}

std::vector<int> ints(const xc::Array& array) { return array.to_vector<int>(); }

/// A device in host memory that notes each graph, and then declines it.
struct Spy {
  struct Plugin : xc::sdk::Plugin {
    explicit Plugin(Spy& spy) : table{sizeof(xc_expressions), &spy, &note, &decline} {}
    const void* extension(std::string_view name) noexcept override {
      return name == XC_EXTENSION_EXPRESSIONS ? &table : nullptr;
    }
    xc_expressions table;
  };

  static xc_status decline(void*, const xc_graph*, xc_sink*, xc_sink*) { return XC_DECLINED; }

  static xc_status note(void* context, const xc_graph* graph, xc_sink*) {
    Spy& spy = *static_cast<Spy*>(context);
    constexpr std::array kinds{"",      "load", "scalar", "index", "pointer", "cast",
                               "apply", "call", "pack",   "lane",  "store"};
    std::string& text = spy.graphs.emplace_back();
    for (const xc_node* node : std::span(graph->nodes, graph->node_count)) {
      text.append(text.empty() ? "" : " ");
      text.append(node->kind == XC_NODE_APPLY ? node->operation : kinds.at(node->kind));
    }
    spy.extents = std::span(graph->layout->extents, graph->layout->rank);
    return XC_DECLINED;
  }

  Strings graphs;
  xc::Dims extents;
  xc::Runtime runtime = runtime_with({linked_backend("spy", [this](const xc::sdk::Host& host) {
    host.register_plugin(std::make_unique<Plugin>(*this));
    host.register_device({.description = "spy", .container = XC_CONTAINER_HOST});
  })});
  xc::Device device = runtime.device("spy");
};

struct Plain {
  FakeBackend fake;
  xc::Runtime runtime = runtime_with({fake.config()});
  xc::Device device = runtime.device("fake");
};

bool takes_temporary(const std::vector<xc::Output>& outputs) {
  return to_string(xc::ExpressionPlan(outputs)).find("temporary") != std::string::npos;
}

}  // namespace

TEST_CASE_METHOD(Spy, "equal subexpressions are merged, and equal scalars are not") {
  const xc::Array a = arange(device, {3});
  const xc::Array same = a.slice(0, {});
  CHECK(ints(xc::evaluate((a + a) * (same + a))) == std::vector{0, 4, 16});
  CHECK(ints(xc::evaluate(a * 2 + a * 2)) == std::vector{0, 4, 8});
  CHECK(ints(xc::evaluate(a - xc::constant(device, {3}, 1))) == std::vector{-1, 0, 1});
  CHECK(graphs == Strings{"load add multiply store",
                          "load scalar multiply scalar multiply add store",
                          "load scalar subtract store"});
}

TEST_CASE_METHOD(Spy, "a call that writes is never merged") {
  CROSSCAST_FUNCTION(int, next, (int* counter), { return atomic_inc(counter); });
  const xc::Array counter = xc::zeros(device, {1}, xc::int32);
  xc::empty(device, {5}, xc::int32).assign(next(counter) + next(counter));
  CHECK(graphs == Strings{"pointer call call add store"});
  CHECK(ints(counter) == std::vector{10});
}

TEST_CASE_METHOD(Spy, "a short vector reaches a function whole, and all else lane by lane") {
  CROSSCAST_FUNCTION(float2, swapped, (float2 v), { return make_float2(v.y, v.x); });
  const xc::Array pairs = arange(device, {2, 2}, xc::float32).as_vectors();
  CHECK(ints(xc::evaluate(swapped(pairs)).as_lanes()) == std::vector{1, 0, 3, 2});
  CHECK(ints(xc::evaluate(dot(pairs, pairs))) == std::vector{1, 13});
  CHECK(graphs == Strings{"load call store", "load lane multiply lane multiply add store"});
}

TEST_CASE_METHOD(Spy, "axes are sorted and merged where every operand allows") {
  const xc::Array a = arange(device, {2, 3, 4});
  const xc::Array out = xc::empty_like(a);
  out.transpose().slice(0, {.step = -1}).assign(-a.transpose().slice(0, {.step = -1}));
  CHECK(extents == xc::Dims{24});
  CHECK(out.get<int>({1, 0, 2}) == -14);
  out.assign(a + xc::element_index(-1));
  CHECK(extents == xc::Dims{6, 4});
  CHECK(out.get<int>({1, 0, 2}) == 16);
}

TEST_CASE_METHOD(Spy, "writing over an input checks first, and needs no temporary array") {
  const xc::Array a = xc::from_values<std::int8_t>(device, {1, 127});
  const xc::Array wide = xc::from_values(device, {1, 1});
  CHECK_FALSE(takes_temporary({{a, a + wide}}));
  CHECK(misfit_of([&] { a += wide; }).index() == xc::Dims{1});
  CHECK(ints(a) == std::vector{1, 127});
  a -= wide;
  CHECK(ints(a) == std::vector{0, 126});
  CHECK(graphs == Strings{"load cast load add cast", "load cast load subtract cast",
                          "load cast load subtract cast store"});
}

TEST_CASE("only a real overlap takes a temporary array") {
  const xc::Array m = arange(runtime_with().cpu(), {4, 4});
  const xc::Array left = m.slice(1, {0, 2});
  const xc::Array right = m.slice(1, {2, 4});
  CHECK_FALSE(takes_temporary({{m, m * 2}}));
  CHECK_FALSE(takes_temporary({{m.index(1, 0), m.index(1, 1) + m.index(1, 3)}}));
  CHECK_FALSE(takes_temporary({{left, right}, {right, left}}));
  CHECK(takes_temporary({{left, m.slice(1, {1, 3})}}));
  CHECK(takes_temporary({{m, m + m.transpose()}}));
  CHECK(takes_temporary({{m, m - m[0]}}));

  xc::assign({{m[0], 1}, {m.index(1, 0), 2}});
  CHECK(ints(m[0]) == std::vector{2, 1, 1, 1});
}

TEST_CASE("what a function takes by pointer counts as an input") {
  CROSSCAST_FUNCTION(int, at, (const int* table, int k), { return table[k]; });
  CROSSCAST_FUNCTION(void, put, (int* table, int k, int value), { table[k] = value; });
  const xc::Array a = arange(runtime_with().cpu(), {5000});
  const xc::Array reversed = a.slice(0, {.step = -1}).clone();
  a.assign(at(a, reversed));
  CHECK(ints(a) == ints(reversed));
  xc::for_each(put(a, a, xc::element_index()));
  CHECK(ints(a) == ints(reversed));

  CROSSCAST_FUNCTION(int, take, (int* table), { return atomic_xchg(table, 0); });
  CHECK_ERROR(invalid_argument, "overlaps a destination", a.assign(take(a)));
  CHECK_ERROR(invalid_argument, "returns void", a.assign(put(reversed, 0, 0)));
}

TEST_CASE_METHOD(Plain,
                 "a device without the extension is staged in chunks, and the plan says so") {
  // Three chunks for each of two rows.
  constexpr std::int64_t length = 3 << 20;
  const xc::Array row = arange(device, {length});
  const xc::Array out = xc::empty(device, {2, length}, xc::float32);
  const xc::ExpressionPlan plan({{out, row - xc::element_index() + xc::element_index(0)}});
  CHECK(plan.is_staged());
  CHECK_THAT(to_string(plan), contains("staged through the cpu"));
  CHECK_THAT(plan.source(), contains("subtract"));
  CHECK_FALSE(xc::ExpressionPlan({{arange(runtime.cpu(), {2}), 1}}).is_staged());

  const std::int64_t allocations = fake->allocations;
  plan.run();
  CHECK(fake->allocations == allocations);
  CHECK(xc::sum(out[0] == 0).as<int>() == length);
  CHECK(xc::sum(out[1] == 1 - length).as<int>() == length);

  const xc::ConversionError error =
      misfit_of([&] { out.assign(xc::cast<std::uint32_t>(2 * length - 2 - xc::element_index())); });
  CHECK(error.index() == xc::Dims{1, length - 1});
  CHECK(error.value().as<int>() == -1);
}

TEST_CASE("with no plugin, nothing computes") {
  const xc::Runtime bare = runtime_with({{.name = "cpu", .enabled = false}});
  const xc::Array a = bare.wrap(std::vector{2, 1});
  CHECK_ERROR(no_route, "cpu, which is not running", a += 1);
  CHECK_ERROR(no_route, "cpu, which is not running", xc::sum(a));
  CHECK_ERROR(no_route, "cpu, which is not running", xc::sort(a));
}
