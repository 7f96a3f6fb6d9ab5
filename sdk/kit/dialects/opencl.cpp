#include "crosscast/kit/target.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "embedded/elementary.hpp"
#include "embedded/large_angles.hpp"
#include "embedded/opencl_compute_prelude.hpp"
#include "embedded/opencl_math.hpp"
#include "embedded/opencl_prelude.hpp"
#include "embedded/polynomials.hpp"
#include "kit/processor.hpp"
#include "kit/text.hpp"

namespace crosscast::kit {
namespace {

/// make_float4 and its kin, which OpenCL C spells as casts.
std::string vector_constructors() {
  Text text;
  for (const sdk::Format& format : sdk::formats) {
    const std::string lane = sdk::dialect_name(format.id);
    if (lane.empty() || format.id == XC_BOOL) continue;
    for (const int lanes : {2, 3, 4, 8, 16}) {
      text << "#define make_" << lane << lanes << " (" << lane << lanes << ")\n";
    }
  }
  return text.str();
}

/// Puts the functions of dialect/elementary.inc in the place of the driver's, whose names may be
/// macros.
std::string reproducible_math(bool has_double) {
  Text text;
  text << embedded::opencl_math << embedded::polynomials << embedded::elementary
       << embedded::large_angles;
  const auto replace = [&text](std::string_view name) {
    text << "#undef " << name << "\n#define " << name << "(...) xc_any_" << name
         << "(__VA_ARGS__)\n";
  };
  for (const sdk::Operation& operation : sdk::builtins) {
    const std::string_view name = operation.name;
    if (!sdk::detail::is_reproducible(name)) continue;
    text << "XC_OVERLOADS(xc_any_" << name << ", xc_" << name << ", " << name << ")\n";
    replace(name);
  }
  for (const std::string_view space : {"__private", "__global"}) {
    text << "XC_WIDTHS(XC_SINCOS, float, " << space << ")\n";
    if (has_double) text << "XC_WIDTHS(XC_SINCOS, double, " << space << ")\n";
  }
  replace("sincos");
  return text.str();
}

}  // namespace

Dialect opencl_dialect(const OpenclDialectOptions& options) {
  Text prelude;
  prelude.define("has_double", options.has_double);
  prelude.define("bypasses_caches", is_streaming_faster());
  prelude << embedded::opencl_prelude;
  return {.prelude = prelude.str(),
          .compute_prelude = vector_constructors() + reproducible_math(options.has_double) +
                             std::string(embedded::opencl_compute_prelude),
          .has_double = options.has_double,
          .pads_vectors = true};
}

}  // namespace crosscast::kit
