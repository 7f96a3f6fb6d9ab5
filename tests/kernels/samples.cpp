#include "kernels/samples.hpp"

#include <set>

#include "crosscast/sdk/operation_table.hpp"
#include "kernels/graph_builder.hpp"
#include "kit/expressions/pass.hpp"
#include "kit/expressions/scan.hpp"
#include "kit/expressions/sort.hpp"
#include "kit/quantize.hpp"

namespace crosscast::testing {
namespace {

using kit::KernelKey;
using Kind = KernelKey::Kind;
using Keys = std::vector<KernelKey>;

constexpr xc_dtype float4 = XC_VECTOR_DTYPE(XC_FLOAT32, 4);
constexpr std::int64_t many = 1 << 20;

Keys some_copies() {
  const auto changed = [](KernelKey key, auto KernelKey::* field, auto value) {
    key.*field = value;
    return key;
  };
  const KernelKey strided = packed_kernel(Kind::strided, XC_FLOAT32, XC_BFLOAT16);
  const KernelKey transposed = packed_kernel(Kind::transposed, XC_UINT8, XC_FLOAT16);
  return {packed_kernel(Kind::dense, XC_FLOAT32, XC_FLOAT8_E4M3FN),
          packed_kernel(Kind::dense, XC_FLOAT8_E4M3FN, XC_FLOAT8_E5M2, XC_MODE_EXACT),
          packed_kernel(Kind::dense, XC_INT64, XC_FLOAT32),
          packed_kernel(Kind::dense, XC_FLOAT32, XC_UINT64),
          changed(packed_kernel(Kind::dense, XC_FLOAT64, XC_FLOAT16), &KernelKey::broadcasts, true),
          strided,
          changed(changed(strided, &KernelKey::axes, 8), &KernelKey::wide, true),
          transposed,
          changed(transposed, &KernelKey::few_rows, 3),
          changed(transposed, &KernelKey::few_columns, 5),
          packed_kernel(Kind::dense, XC_BFLOAT16, XC_FLOAT4_E2M1FN),
          changed(packed_kernel(Kind::dense, XC_INT64, XC_FLOAT8_E8M0FNU), &KernelKey::rounding,
                  xc_rounding{XC_ROUNDING_UP}),
          packed_kernel(Kind::transposed, XC_COMPLEX64, XC_COMPLEX128),
          {.kind = Kind::stochastic,
           .from = XC_FLOAT32,
           .to = XC_BFLOAT16,
           .rounding = XC_ROUNDING_STOCHASTIC,
           .axes = 4},
          {.kind = Kind::misfit, .wide = true, .axes = 4}};
}

/// Adds up every built-in that takes the dtype lane by lane.
std::string builtins_of(const kit::Target& target, xc_dtype dtype) {
  GraphBuilder builder({many});
  const GraphBuilder::Numbers inputs{builder.load(dtype), builder.load(dtype), builder.load(dtype)};
  const auto as = [&](std::int64_t value, xc_dtype from, xc_dtype to) {
    return from == to ? value : builder.cast(value, to, XC_MODE_UNCHECKED);
  };
  std::int64_t total = inputs[0];
  for (const sdk::Operation& row : sdk::builtins) {
    // The host writes `select` in terms of others. The user function has those with two results.
    const bool is_node = row.is_lanewise() && row.name != "select" && row.results.size() == 1;
    if (!is_node || !row.types.contains(dtype)) continue;
    GraphBuilder::Numbers arguments;
    for (const char letter : row.parameters) {
      arguments.push_back(as(inputs[arguments.size()], dtype, sdk::dtype_of_letter(letter, dtype)));
    }
    const xc_dtype result = sdk::dtype_of_letter(row.results[0], dtype);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a row's name ends in a NUL.
    const std::int64_t value = builder.apply(row.name.data(), arguments, result, dtype);
    total = builder.apply("add", {total, as(value, result, dtype)});
  }
  builder.store(total);
  return kit::Pass(target, builder.graph(), /*addressed=*/true).source();
}

void add_indexed_passes(const kit::Target& target, std::vector<KernelSample>& programs) {
  using Purpose = kit::Purpose;
  for (const bool folds_rows : {false, true}) {
    GraphBuilder matrix({4096, 4096});
    const std::int64_t value = matrix.cast(matrix.load(XC_FLOAT16), XC_FLOAT32);
    matrix.attach(XC_FLOAT32,
                  folds_rows ? GraphBuilder::Numbers{4, 0} : GraphBuilder::Numbers{0, 4});
    const Purpose purpose{
        .kind = Purpose::Kind::reduce_along, .combiner = XC_COMBINE_MAX, .value_node = value};
    programs.push_back({"a reduction along an axis",
                        kit::Pass(target, matrix.graph(), /*addressed=*/true, purpose).source()});
  }
  for (const xc_combiner combiner :
       {xc_combiner{XC_COMBINE_ADD}, xc_combiner{XC_COMBINE_DISTINCT}}) {
    GraphBuilder lookup({many});
    const std::int64_t place = lookup.subscript(lookup.load(XC_INT16), 256);
    const std::int64_t value = lookup.gather(XC_UINT32, place);
    lookup.attach(XC_UINT32, {0});
    const Purpose purpose{Purpose::Kind::scatter, combiner, nullptr, value, place, 256};
    programs.push_back({"a gather and a scatter",
                        kit::Pass(target, lookup.graph(), /*addressed=*/true, purpose).source()});
  }
}

void add_passes(const kit::Target& target, std::vector<KernelSample>& programs) {
  GraphBuilder fused({7, 9, 4096});
  const std::int64_t x = fused.cast(fused.load(XC_BFLOAT16), XC_FLOAT32);
  const std::int64_t product = fused.apply("multiply", {x, fused.load(XC_FLOAT32, /*step=*/3)});
  fused.store(fused.cast(fused.apply("add", {product, fused.scalar(XC_FLOAT32, 0)}), XC_BFLOAT16));
  const kit::Pass pass(target, fused.graph(), /*addressed=*/true);
  programs.push_back({"an expression", pass.source()});
  programs.push_back({"an expression's misfit search", pass.search_source()});

  GraphBuilder loaded({many});
  loaded.load(XC_FLOAT32);
  const xc_reduction sum{.graph = &loaded.graph(), .combiner = XC_COMBINE_ADD};
  programs.push_back(
      {"a sum", kit::Pass(target, *sum.graph, /*addressed=*/true, kit::Purpose::of(sum)).source()});
  add_indexed_passes(target, programs);

  const BinaryFunction function("shade", XC_FLOAT32, float4, R"(
      XC_FUNCTION float shade(float4 a, float4 b) {
        float cosine, whole, floored;
        int exponent, sign, quotient;
        const float parts = sincos(a.x, &cosine) + modf(a.y, &whole) + fract(a.z, &floored) +
                            frexp(b.x, &exponent) + lgamma_r(b.y, &sign) + remquo(b.z, a.w, &quotient);
        return parts + cosine + whole + floored + (exponent + sign + quotient) + distance(a, b) +
               dot(normalize(a), cross(a, b)) + fast_length(b) + (b.w < INFINITY ? 0.0f : NAN);
      })");
  GraphBuilder called({many});
  called.store(called.call(function.get(), {called.load(float4), called.load(float4)}));
  programs.push_back(
      {"a user function", kit::Pass(target, called.graph(), /*addressed=*/true).source()});
  programs.push_back({"the float32 built-ins", builtins_of(target, XC_FLOAT32)});
}

void add_algorithms(const kit::Target& target, std::vector<KernelSample>& programs) {
  const xc_operand floats{.dtype = XC_FLOAT32};
  const xc_operand doubles{.dtype = XC_FLOAT64};
  const xc_operand vectors{.dtype = float4};
  const BinaryFunction larger(
      "larger", float4, float4,
      "XC_FUNCTION float4 larger(float4 a, float4 b) { return fmax(a, b); }");
  const BinaryFunction above("above", XC_BOOL, XC_FLOAT32,
                             "XC_FUNCTION bool above(float a, float b) { return a > b; }");
  programs.push_back(
      {"a scan", kit::scan_source(target, {.source = &floats, .combiner = XC_COMBINE_ADD})});
  programs.push_back({"a scan of segments",
                      kit::scan_source(target, {.source = &floats, .combiner = XC_COMBINE_ADD},
                                       /*is_segmented=*/true)});
  programs.push_back({"a scan by a function",
                      kit::scan_source(target, {.source = &vectors, .function = &larger.get()})});

  const auto add_sort = [&](const char* name, const xc_operand& keys, std::int64_t value_size,
                            const xc_function* less = nullptr) {
    const xc_operand* values = value_size > 0 ? &floats : nullptr;
    const xc_sort sort{.count = many,
                       .keys = &keys,
                       .less = less,
                       .values = values,
                       .sorted_values = values,
                       .value_size = value_size};
    programs.push_back(
        {name, kit::sort_source(target, sort, /*addressed=*/true, /*descends=*/value_size == 4)});
  };
  add_sort("a radix sort of keys", floats, 0);
  add_sort("a descending radix sort of pairs", floats, 4);
  add_sort("a radix sort of float64 keys with rows", doubles, 12);
  add_sort("a merge sort", floats, 8, &above.get());
}

std::vector<KernelSample> completed(const kit::Target& target, std::vector<KernelSample> programs) {
  for (KernelSample& program : programs)
    program.source = kit::computing_source(target, program.source);
  return programs;
}

}  // namespace

KernelKey packed_kernel(Kind kind, xc_dtype from, xc_dtype to, xc_mode mode) {
  const kit::Target gpu;
  return {.kind = kind,
          .from = from,
          .to = to,
          .mode = mode,
          .lanes = kit::most_lanes(gpu, kind, from, to),
          .axes = kind == Kind::dense ? 0 : kit::axis_room(gpu, 1)};
}

Keys all_conversions() {
  std::set<KernelKey> keys;
  for (const sdk::Format& from : sdk::all_formats) {
    for (const sdk::Format& to : sdk::all_formats) {
      if (from.id == to.id && from.kind != XC_KIND_UINT) continue;  // Bits move as integers.
      for (const xc_mode mode : sdk::modes) {
        keys.insert(
            packed_kernel(Kind::dense, from.id, to.id, sdk::canonical_mode(from, to, mode)));
      }
    }
  }
  return {keys.begin(), keys.end()};
}

Keys all_forms(const KernelKey& conversion) {
  Keys keys;
  for (const Kind kind : {Kind::dense, Kind::strided, Kind::transposed}) {
    KernelKey key = packed_kernel(kind, conversion.from, conversion.to, conversion.mode);
    for (const int lanes : {key.lanes, 1}) {
      for (const bool broadcasts : {false, true}) {
        for (const bool wide : {false, true}) {
          const bool can_broadcast = kind == Kind::dense || (kind == Kind::strided && lanes > 1);
          if ((broadcasts && !can_broadcast) || (wide && kind == Kind::dense)) continue;
          key.lanes = lanes;
          key.broadcasts = broadcasts;
          key.wide = wide;
          keys.push_back(key);
        }
      }
    }
    if (kind == Kind::dense) continue;
    key.wide = false;
    key.axes = kit::max_axes;
    if (kind == Kind::transposed) key.few_rows = 3;
    keys.push_back(key);
  }
  return keys;
}

std::vector<KernelSample> sources_of(const kit::Target& target, const Keys& keys) {
  std::vector<KernelSample> samples;
  samples.reserve(keys.size());
  for (const KernelKey& key : keys) {
    const char* more = key.kind == Kind::misfit ? ", for float64 and every other dtype" : "";
    samples.push_back({to_string(key) + more, kit::kernel_source(target, key)});
  }
  return samples;
}

std::vector<KernelSample> one_of_each_kind(const kit::Target& target) {
  std::vector<KernelSample> programs;
  add_passes(target, programs);
  add_algorithms(target, programs);
  programs.push_back(
      {"a search for nvfp4's scales",
       kit::quantize_source(
           target, {{XC_BFLOAT16, XC_FLOAT4_E2M1FN, XC_FLOAT8_E4M3FN}, 1, 8, /*searches=*/true})});
  programs.push_back({"quantising in teams",
                      kit::quantize_source(
                          target, {{XC_FLOAT32, XC_INT4, XC_FLOAT32}, 32, 4, /*searches=*/false})});
  std::vector<KernelSample> samples = completed(target, std::move(programs));
  for (KernelSample& copy : sources_of(target, some_copies())) samples.push_back(std::move(copy));
  return samples;
}

std::vector<KernelSample> all_builtins(const kit::Target& target) {
  std::vector<KernelSample> programs;
  for (const sdk::Format& format : sdk::formats) {
    if (!sdk::type_sets::numbers.contains(format.id)) continue;
    programs.push_back(
        {"the " + std::string(format.name) + " built-ins", builtins_of(target, format.id)});
  }
  return completed(target, std::move(programs));
}

}  // namespace crosscast::testing
