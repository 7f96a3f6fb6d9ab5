#include <cstdint>
#include <initializer_list>
#include <map>
#include <random>
#include <string>

#include "kernels/graph_builder.hpp"
#include "kit/expressions/pass.hpp"
#include "support/catch.hpp"

namespace {

namespace kit = crosscast::kit;
using crosscast::testing::BinaryFunction;
using crosscast::testing::GraphBuilder;

const kit::Target gpu{.dialect = kit::cuda_dialect()};

}  // namespace

TEST_CASE("a signature leaves out sizes and the values of scalars") {
  const auto signature = [](std::int64_t count, std::uint64_t bits) {
    GraphBuilder builder({count});
    builder.store(builder.apply("add", {builder.load(XC_INT32), builder.scalar(XC_INT32, bits)}));
    return kit::Pass(gpu, builder.graph(), /*addressed=*/true).signature();
  };
  CHECK(signature(1000, 1) == signature(70'000, 2));
}

// Each choice has two or three values, so that many graphs differ in only one of them.
TEST_CASE("passes with one signature have one source") {
  const BinaryFunction first("first", XC_INT32, XC_INT32, "int first(int a, int b) { return a; }");
  const BinaryFunction last("last", XC_INT32, XC_INT32, "int last(int a, int b) { return b; }");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto pick = [&random]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };

  constexpr std::size_t trials = 4000;
  std::map<kit::Signature, std::string> sources;
  std::size_t mismatches = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    GraphBuilder builder(pick({GraphBuilder::Numbers{2}, {64}, {3, 64}, {1L << 31}}));
    const std::int64_t loaded = builder.load(pick({XC_FLOAT32, XC_UINT32}), pick({0, 1, 2}));
    const std::int64_t x =
        builder.cast(loaded, XC_INT32, pick({XC_MODE_CHECKED, XC_MODE_SATURATE}));
    const GraphBuilder::Numbers arguments{x, pick({x, builder.scalar(XC_INT32, trial)})};
    const std::int64_t value = pick({true, false})
                                   ? builder.apply(pick({"add", "subtract"}), arguments)
                                   : builder.call(pick({&first, &last})->get(), arguments);
    const bool reduces = pick({true, false});
    if (!reduces) builder.store(builder.cast(value, pick({XC_FLOAT16, XC_INT16})));

    const xc_reduction reduction{.graph = &builder.graph(),
                                 .combiner = pick({XC_COMBINE_ADD, XC_COMBINE_FUNCTION}),
                                 .function = &pick({&first, &last})->get()};
    const kit::Pass pass(gpu, builder.graph(), /*addressed=*/true,
                         reduces ? kit::Purpose::of(reduction) : kit::Purpose());
    const std::string source = pass.source();
    if (sources.try_emplace(pass.signature(), source).first->second != source) ++mismatches;
  }
  CHECK(mismatches == 0);
  CHECK(sources.size() < trials / 2);
}
