// A user function's text, and the source that is made of it. The conformance suite runs them.

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

CROSSCAST_GENERIC_FUNCTION(T, bool, less, (T a, T b), { return a < b; });
CROSSCAST_GENERIC_FUNCTION_USING((less<T>), T, T, lesser, (T a, T b),
                                 { return less<T>(b, a) ? b : a; });

template <int Step>
struct Counter {
  inline CROSSCAST_FUNCTION(int, next, (int x), { return x + Step; });
};

struct Doubler {
  inline CROSSCAST_FUNCTION(int, next, (int x), { return 2 * x; });
};

struct Ordering {
  inline CROSSCAST_FUNCTION(bool, before, (int a, int b), { return a < b; });
  inline CROSSCAST_FUNCTION_USING((Ordering::before), bool, after, (int a, int b),
                                  { return Ordering::before(b, a); });
};

/// A runtime that keeps its warnings, with a device that leaves all computing to the CPU.
struct Watched {
  std::vector<std::string> warnings;
  xc::Runtime runtime{xc::Config{.backends = {{FakeBackend({.name = "my-npu"}).config()}},
                                 .log = [this](xc::LogLevel level, std::string_view message) {
                                   if (level == xc::LogLevel::warning)
                                     warnings.emplace_back(message);
                                 }}};
};

xc::Function twice() {
  CROSSCAST_FUNCTION(int, twice, (int x), { return 2 * x; });
  return twice;
}

int count_of(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

}  // namespace

TEST_CASE("a signature takes C's spellings, comments and line breaks") {
  const xc::Function f = xc::function(
      "// Looks one up.\nstatic inline unsigned f(unsigned char /* (a, b) */ k,\n"
      "  float const* restrict table, int4* const, signed long n)\n{ return k; }");
  CHECK(f.name() == "f");
  CHECK_THAT(f.source(), contains("XC_FUNCTION uint f_"));
  CHECK_THAT(f.source(), contains("(uchar k, XC_GLOBAL const float* table, "
                                  "XC_GLOBAL int4* xc_argument2, long n)"));
  CHECK_THAT(f.source(), contains("#line 4 \"function f\"\n{ return k; }"));
  CHECK_THAT(xc::function("void g(void) {}").source(), contains("(void)"));
}

TEST_CASE("a bad signature is refused with its line") {
  CHECK_ERROR(invalid_argument, "it must start like", xc::function(""));
  CHECK_ERROR(invalid_argument, "it must start like", xc::function("f(float x) {}"));
  CHECK_ERROR(invalid_argument, R"(line 2: "half" is no type)", xc::function("int f(\nhalf x) {}"));
  CHECK_ERROR(invalid_argument, "is no type", xc::function("float* f(float x) {}"));
  CHECK_ERROR(invalid_argument, "is no type", xc::function("int f(float** x) {}"));
  CHECK_ERROR(invalid_argument, "is no type", xc::function("int f(float5 x,) {}"));
  CHECK_ERROR(invalid_argument, "two parameters are named x", xc::function("int f(int x, int x);"));
  CHECK_ERROR(invalid_argument, "a body in braces", xc::function("int f(int x) return x;"));
  CHECK_ERROR(invalid_argument, "NUL", xc::function(std::string_view("int f() {\0}", 11)));
  CHECK_ERROR(invalid_argument, "is no name", xc::function("int f();").with_native("cuda", "a()"));
  CHECK_ERROR(invalid_argument, "is no built-in", xc::alias("float ln(float)", "logf"));
  CHECK_ERROR(invalid_argument, "not those of pow", xc::alias("float power(float)", "pow"));
}

TEST_CASE("any text gives a function or an Error") {
  const std::array<std::string, 18> parts{"int ", "f", "(", ")",  "{",  "}",  ",",  "*",  "const ",
                                          "g",    "<", ">", "/*", "//", "\"", "\\", "\n", "void "};
  const xc::Function g = xc::function("int g() { return 1; }");
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = std::array{"", "int f(", "int f(int x) {"}.at(trial % 3);
    for (auto count = random() % 10; count > 0; --count) text += parts.at(random() % parts.size());
    try {
      accepted += xc::function(text, {.depends = {g}}).source().empty() ? 0 : 1;
    } catch (const xc::Error& error) {
      REQUIRE(error.code() == xc::ErrorCode::invalid_argument);
    }
  }
  CHECK(accepted > 1000);
}

TEST_CASE("dependencies and preambles come once, and before what uses them") {
  const xc::FunctionOptions shared{.preamble = "#define ONE 1"};
  const xc::Function k = xc::function("int k(int x) { return x + ONE; }", shared);
  const xc::Function g = xc::function("int g(int x) { return k(x) * 2; }", {{k}, shared.preamble});
  const xc::Function h = xc::function("int h(int x) { int k = 3; return k; /* k(x) */ }", {{k}});
  const std::string source =
      xc::function("int f(int x) { return g(x) + h(x); }", {{g, h}}).source();

  std::vector<std::size_t> positions;
  for (const char* part : {"#define ONE", "int k_", "int g_", "int h_", "int f_"}) {
    CHECK(count_of(source, part) == 1);
    positions.push_back(source.find(part));
  }
  CHECK(std::ranges::is_sorted(positions));
  CHECK_THAT(source, contains("{ int k = 3; return k; /* k(x) */ }"));

  const xc::Function other_k = xc::function("int k(int x) { return x; }");
  CHECK_ERROR(invalid_argument, "are named k", xc::function("int f();", {{k, other_k}}));
}

TEST_CASE("one definition is a host functor too") {
  CROSSCAST_PREAMBLE(
      pairs,
      typedef struct {  // NOLINT(modernize-use-using): a body is C.
        float low, high;
      } Range;
      float width(Range range) { return range.high - range.low; });
  CROSSCAST_FUNCTION_USING((pairs, lesser<float>), float, spread, (float a, float b), {
    Range range = {lesser<float>(a, b), fmax(a, b)};
    return isnan(a) ? NAN : width(range);
  });
  CHECK(spread(5, 2) == 3);
  CHECK_THAT(spread.source(), contains("? NAN :"));
  CHECK_THAT(spread.source(), contains("function spread at "));
  CHECK(count_of(spread.source(), "less<") == 2);  // Only the #line directives still say that.
  CHECK(less<int>.name() == "less<int>");

  std::vector values{3, 1, 2};
  std::sort(values.begin(), values.end(), less<int>);
  CHECK(values == std::vector{1, 2, 3});
}

TEST_CASE("a member of a class is a function like any other") {
  const xc::Array x = xc::from_values(runtime_with().cpu(), {1, 3, 2});
  CHECK(xc::sort(x, Ordering::after).to_vector<int>() == std::vector{3, 2, 1});
  CHECK_THAT(Ordering::after.source(), !contains("Ordering"));
  // These two have one text, and only the host's compiler knows `Step`.
  CHECK(xc::evaluate(Counter<1>::next(x) * Counter<2>::next(x)).to_vector<int>() ==
        std::vector{6, 20, 12});
}

TEST_CASE("a call that could mean either of two dependencies is linked to neither") {
  static const auto& next = Counter<2>::next;
  CROSSCAST_FUNCTION_USING((Doubler::next, Counter<2>::next), int, f, (int x), { return next(x); });
  CHECK(f(5) == 7);
  CHECK_THAT(f.source(), contains("{ return next(x); }"));
}

TEST_CASE("a type that the signature names is declared if the body needs it") {
  using half = float;
  using Count = unsigned short;
  CROSSCAST_FUNCTION(half, scaled, (half x, const Count* counts, std::int64_t), {
    const Count first = counts[sizeof(std::int64_t) - 8];
    return x * first;
  });
  CHECK_THAT(scaled.source(), contains("typedef ushort Count;") && contains("long xc_argument2"));
  CHECK_THAT(scaled.source(), !contains("half") && !contains("std::"));
}

TEST_CASE("a parameter may have an attribute, or be declared as an array") {
  using Count = int;
  CROSSCAST_FUNCTION(int, first, ([[maybe_unused]] std::int8_t unused, const Count counts[]), {
    const Count count = counts[sizeof(std::int8_t) - 1];
    return count;
  });
  CHECK_THAT(first.source(), contains("int* counts)") && contains("typedef int Count;"));
  CHECK_THAT(first.source(), !contains("std::"));
}

TEST_CASE_METHOD(Watched, "a mistyped backend of a native function gets one warning") {
  const xc::Array x = xc::from_values(runtime.device(GENERATE("cpu", "my-npu")), {1, 2});
  for (int turn = 0; turn < 3; ++turn) {
    CHECK(xc::sum(twice().with_native("opnecl", "native_twice")(x)).as<int>() == 6);
  }
  CHECK(warnings ==
        std::vector<std::string>{
            R"(with_native has no effect on the function twice: unknown backend "opnecl"; )"
            R"(did you mean "opencl"?)"});
}

TEST_CASE_METHOD(Watched, "a mistyped backend is found wherever its function runs") {
  CROSSCAST_FUNCTION(int, add, (int a, int b), { return a + b; });
  const xc::Array x = xc::from_values(runtime.cpu(), {2, 1});
  xc::sort(x, less<int>.with_native("cdua", "f"));
  xc::reduce(x, add.with_native("CUDAA", "f"));
  xc::inclusive_scan(x, add.with_native("my_nup", "f"));
  static const xc::Function slip = twice().with_native("open_cl", "f");
  CROSSCAST_FUNCTION_USING((slip), int, caller, (int a), { return a; });
  xc::evaluate(caller(x));

  REQUIRE(warnings.size() == 4);
  CHECK_THAT(warnings[0], contains(R"(less<int>: unknown backend "cdua"; did you mean "cuda")"));
  CHECK_THAT(warnings[1], contains(R"(did you mean "cuda")"));
  CHECK_THAT(warnings[2], contains(R"(did you mean "my_npu")"));
  CHECK_THAT(warnings[3], contains(R"(twice: unknown backend "open_cl")"));
}

TEST_CASE_METHOD(Watched, "a backend that is merely absent gets no warning") {
  const char* const backend = GENERATE("cuda", "OpenCL", "my_npu", "vulkan");
  const xc::Array x = xc::from_values(runtime.cpu(), {1, 2});
  CHECK(xc::sum(twice().with_native(backend, "f")(x)).as<int>() == 6);
  CHECK(warnings.empty());
}

TEST_CASE("a call checks its arguments") {
  CROSSCAST_FUNCTION(void, count, (uchar bin, uint * bins), { atomic_inc(bins + bin); });
  const xc::Device cpu = runtime_with().cpu();
  const xc::Array bins = xc::zeros(cpu, {256}, xc::uint32);
  const xc::Array picks = xc::from_values(cpu, {1, 256});
  CHECK_ERROR(invalid_argument, "takes 2 arguments, not 1", count(picks));
  CHECK_ERROR(invalid_argument, "bins of count is a pointer to uint32, but the array is int32",
              count(picks, picks));
  CHECK_ERROR(invalid_argument, "not an array", count(picks, bins + 1));
  CHECK_ERROR(invalid_argument, "not contiguous", count(picks, bins.slice(0, {.step = 2})));
  CHECK_ERROR(invalid_argument, "is empty", count(picks, bins.offset(256)));
  CHECK_ERROR(invalid_argument, "read-only", count(picks, bins.read_only()));
  CHECK_ERROR(does_not_fit, "[1] = 256 does not fit uint8", xc::for_each(count(picks, bins)));
}
