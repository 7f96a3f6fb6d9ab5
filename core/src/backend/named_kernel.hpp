// One version of a named kernel, as the host keeps it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crosscast/abi_kernels.h"
#include "crosscast/dtype.hpp"
#include "values/shape_pattern.hpp"

namespace crosscast::detail {

struct NamedKernel {
  struct Parameter {
    std::string name;
    DType dtype;
    std::optional<ShapePattern> shape;
  };

  std::string name;
  xc_container container;
  void* context;
  decltype(xc_kernel::run) run;
  std::vector<Parameter> inputs = {};
  std::vector<Parameter> outputs = {};
  std::vector<Parameter> scalars = {};

  /// Whether it speeds up one of the library's own functions, and so is in no list of kernels.
  bool serves_library() const { return name.starts_with("crosscast."); }
};

/// Checks and copies a plugin's table, but for kernels that need a newer host. `dtypes` are the
/// plugin's own, and `containers` are where its devices' arrays live. Throws Error for a mistake.
std::vector<NamedKernel> read_kernels(const xc_kernels& table, std::span<const DType> dtypes,
                                      std::span<const xc_container> containers);

}  // namespace crosscast::detail
