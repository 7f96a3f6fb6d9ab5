#include "target.hpp"

#include "embedded/dialect.hpp"
#include "embedded/prelude.hpp"

namespace crosscast::cuda {

kit::Target kernel_target() {
  return {.prelude = std::string(embedded::prelude),
          .language = std::string(embedded::dialect) +
                      "\n#define XC_DIALECT_CUDA 1\n"
                      "namespace crosscast::dialect::user {\n"
                      "typedef signed char XcChar;\n",
          .language_end = "}\n"};
}

}  // namespace crosscast::cuda
