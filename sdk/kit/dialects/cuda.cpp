#include "crosscast/kit/target.hpp"
#include "embedded/cuda_prelude.hpp"
#include "embedded/cuda_ptx.hpp"
#include "embedded/dialect.hpp"

namespace crosscast::kit {

Dialect cuda_dialect(const CudaDialectOptions& options) {
  std::string prelude(embedded::cuda_prelude);
  if (options.has_ptx) prelude.append("\n").append(embedded::cuda_ptx);
  return {.prelude = prelude,
          .compute_prelude = std::string(embedded::dialect) +
                             "\n#define XC_DIALECT_CUDA 1\n"
                             "namespace crosscast::dialect::user {\n"
                             "typedef signed char XcChar;\n",
          .compute_epilogue = "}\n",
          .has_double = true};
}

}  // namespace crosscast::kit
