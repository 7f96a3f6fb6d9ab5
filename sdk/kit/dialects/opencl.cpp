#include "crosscast/kit/target.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "embedded/opencl_compute_prelude.hpp"
#include "embedded/opencl_prelude.hpp"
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

}  // namespace

Dialect opencl_dialect(const OpenclDialectOptions& options) {
  Text prelude;
  prelude.define("has_double", options.has_double);
  prelude.define("bypasses_caches", is_streaming_faster());
  prelude << embedded::opencl_prelude;
  return {.prelude = prelude.str(),
          .compute_prelude = vector_constructors().append(embedded::opencl_compute_prelude),
          .has_double = options.has_double,
          .pads_vectors = true};
}

}  // namespace crosscast::kit
