// "function/...": user functions, in each way that they can be written.

#include <cstdint>
#include <type_traits>

#include "cases/groups.hpp"
#include "column.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/dual_function.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

CROSSCAST_FUNCTION(int, collatz_steps, (long n), {
  int steps = 0;
  for (; n > 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
});
CROSSCAST_GENERIC_FUNCTION(T, T, halved, (T x), { return x / 2; });

void dual_and_generic(Context& context) {
  const Array x = from_values(context.device, {1, 6, 27});
  const auto results =
      compute_all(context, {collatz_steps(x), halved<int>(x), halved<float>(x) * 2});
  expect_values(results[0], {0, 8, 111});
  expect_values(results[1], {0, 3, 13});
  expect_values(results[2], {1, 6, 27});
}

template <class T>
struct Less {
  inline CROSSCAST_FUNCTION(bool, compare, (T a, T b), { return a < b; });
};

/// Its dependencies have one name, and it uses a built-in although they depend on T.
template <class T>
struct Greater {
  inline CROSSCAST_FUNCTION(bool, compare, (T a, T b), {
    T first = a;
    return first > b;
  });
  inline CROSSCAST_FUNCTION_USING((Less<T>::compare, Greater<T>::compare), T, order, (T a, T b), {
    return (T)(popcount(7) * (Greater<T>::compare(a, b) - Less<T>::compare(a, b)));
  });
};

void members(Context& context) {
  expect(Less<float>::compare(1, 2) && Greater<int>::order(1, 2) == -3, "a member is a functor");
  const Array x = from_values(context.device, {2, 3, 1});
  expect_values(compute(context, Greater<int>::order(x, 2)), {0, 3, -3});
  expect_values(under_test(context, [&] { return sort(x, Greater<int>::compare); }), {3, 2, 1});
}

using Real = float;
using Table = const short*;
template <class T, int Count>
using Lanes = dialect::Vector<T, Count>;
template <class T>
struct Traits {
  using Bits = std::make_unsigned_t<T>;
};

template <class T>
Function high_bit() {
  CROSSCAST_FUNCTION(typename Traits<T>::Bits, high_bit_of, (const T x), {
    typename Traits<T>::Bits bits = x;
    return bits >> (8 * sizeof(T) - 1);
  });
  return high_bit_of;
}

void type_aliases(Context& context) {
  CROSSCAST_FUNCTION_USING((halved<float>), std::int32_t, look_up,
                           (Real x, Table table, const std::int16_t* offsets), {
                             const Real position = halved<Real>(x);
                             const std::int16_t offset = offsets[0];
                             return table[(std::int32_t)position] + offset;
                           });
  CROSSCAST_FUNCTION(int, difference, (Lanes<int, 2> pair, Real), {
    const Lanes<int, 2> doubled = pair * (int)(Real)2;
    return doubled.y - doubled.x;
  });
  const Array x = from_values(context.device, {0, 3, 5});
  const Array table = from_values(context.device, {10, 20, 30}, int16);
  const Array pairs = from_values(context.device, {{1, 2}, {3, 5}, {9, 0}}).as_vectors();
  const auto results = compute_all(
      context, {look_up(x, table, table), difference(pairs, 0), high_bit<short>()(x - 4)});
  expect_values(results[0], {20, 30, 40});
  expect_values(results[1], {2, 4, -18});
  expect_values(results[2], {1, 1, 0});
}

/// A compiler would refuse a second definition of `k`, or of what the shared preamble defines. The
/// macros have names that generated code could well use.
void dependencies(Context& context) {
  const std::string preamble =
      "#define count 10\n#define unit 1\nint next(int x) { return x + unit; }";
  const Function k = function("int k(int x) { return next(x); }", {.preamble = preamble});
  const Function g = function("int g(int x) { return k(x) * count; }", {{k}, preamble});
  const Function h = function("int h(int x) { return -k(x); }", {{k}});
  const Function f = function("int f(int x) { return g(x) + h(x); }", {{g, h}});
  const Array x = from_values(context.device, {1, 2});
  expect_values(compute(context, f(x) * 100 + k(x)), {1802, 2703});
}

void same_name(Context& context) {
  const Array x = from_values(context.device, {5});
  const Function up = function("int step_of(int x) { return x + 1; }");
  const Function down = function("int step_of(int x) { return x - 1; }");
  expect_values(compute(context, up(x) * 10 + down(x)), {64});
}

void vectors_and_bools(Context& context) {
  const Function turn = function(
      "int3 turn(char4 v, bool flips) {\n"
      "  const int4 wide = convert_int4(v);\n"
      "  return make_int3(wide.y, wide.z, wide.s3 + wide.x) * (flips ? -1 : 1);\n"
      "}");
  const Array v = from_values(context.device, {{1, 2, 3, 4}, {-128, 6, 7, -8}}, int8).as_vectors();
  const Array flips = from_values(context.device, {false, true});
  expect_values(compute(context, turn(v, flips)).as_lanes(), {2, 3, 5, -6, -7, 136});
}

/// An index that does not fit must not reach the table.
void lookup_table(Context& context) {
  const Function look_up =
      function("short look_up(uchar at, const short* table) { return table[at]; }");
  const Array table = from_values(context.device, {0, 10, 20, 30}, int16).offset(1);
  const Array places = from_values(context.device, {2, 0, 1});
  expect_values(compute(context, look_up(places, table)), {30, 10, 20});
  places.set({1}, -1);
  expect_misfit({1}, -1, uint8, [&] { compute(context, look_up(places, table)); });
}

void histogram(Context& context) {
  const Function tally =
      function("void tally(uchar level, int* bins) { atomic_inc(bins + level); }");
  const Column levels = random_column(uint8, 100'003, context.random, 0, 9);
  std::vector<int> expected(10);
  for (const std::uint64_t level : levels) ++expected[level];

  const Array bins = zeros(context.device, {10}, int32);
  const Expression call = tally(to_array(context.device, uint8, levels), bins);
  expect_values(under_test(context, [&] { return for_each(call), bins; }), expected);
}

void aliases(Context& context) {
  const Function ones = alias("uint ones(uint)", "popcount");
  const Function larger = function("int larger(int a, int b) { return max(a, b); }")
                              .with_native("no_such_backend", "no_such_function");
  const Array x = from_values(context.device, {0, 7, 255});
  expect_values(compute(context, larger(ones(x), 1)), {1, 3, 8});
}

void compile_error(Context& context) {
  const Function broken =
      function("int broken(int x) {\n  int y = x;\n  return y + undeclared;\n}");
  try {
    compute(context, broken(from_values(context.device, {1})));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::compile) throw;
    const std::string_view message = error.what();
    const auto has = [&](std::string_view part) { return message.find(part) != message.npos; };
    if (has("undeclared") && (has("function broken:3") || has("function broken(3)"))) return;
    fail("the error lacks the function's name, its line or the cause: ", message);
  }
  fail("a function with an undeclared name compiled");
}

}  // namespace

void add_function_cases(Cases& cases) {
  const Cases own{{"dual-and-generic", dual_and_generic},
                  {"members", members},
                  {"type-aliases", type_aliases},
                  {"dependencies", dependencies},
                  {"same-name", same_name},
                  {"vectors-and-bools", vectors_and_bools},
                  {"lookup-table", lookup_table},
                  {"histogram", histogram},
                  {"aliases", aliases},
                  {"compile-error", compile_error}};
  for (const auto& [name, run] : own) cases.push_back({"function/" + name, run});
}

}  // namespace crosscast::conformance
