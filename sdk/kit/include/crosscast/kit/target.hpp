/// @file
/// The language in which the kit writes kernels for a device, and the limits that they keep to.
#pragma once

#include <cstdint>
#include <string>

namespace crosscast::kit {

/// The source that makes the kit's kernels valid for one compiler. docs/kit.md says what each part
/// must define. Take one of the two below, and append to it if need be.
struct Dialect {
  /// Comes before every kernel. It is all that conversions need.
  std::string prelude;
  /// Comes before the kernels of expressions, reductions, scans and sorts. Without it,
  /// that work is staged through the CPU.
  std::string compute_prelude;
  /// Closes whatever `compute_prelude` opens, such as a namespace.
  std::string compute_epilogue;
  /// Whether to compute in float64, which needs XC_HAS_DOUBLE. If not, that work is staged.
  bool has_double = false;
  /// Whether the language aligns a short vector to its size, and stores 3 lanes as 4.
  bool pads_vectors = false;
};

/// What an OpenCL device has beyond the least.
struct OpenclDialectOptions {
  bool has_double = false;  ///< Whether the device has cl_khr_fp64, and keeps float32 subnormals.
};
/// OpenCL C 1.2, in the full profile.
Dialect opencl_dialect(const OpenclDialectOptions& options = {});

/// What a CUDA compiler takes beyond the least.
struct CudaDialectOptions {
  bool has_ptx = false;  ///< Whether the compiler takes inline PTX, which speeds up narrow floats.
};
/// CUDA C++17, with no header. A function without a qualifier must be compiled for the device.
Dialect cuda_dialect(const CudaDialectOptions& options = {});

/// What the kernels of one device adapt to. The defaults suit a GPU.
struct Target {
  Dialect dialect;  ///< The language that Driver::compile takes.
  /// All but the source that decides what Driver::compile gives: the device, and the compiler's
  /// version and options. It is part of a kernel's key on disk. If it is empty, none is kept there.
  std::string compiler_identity;
  /// One work item for each long run of elements, as suits a CPU, rather than many side by side.
  bool is_serial = false;
  std::int64_t cache_size = 0;             ///< A serial target's largest cache, in bytes.
  int max_group_size = 256;                ///< The most work items in a group.
  std::int64_t max_parameter_size = 1024;  ///< The most bytes that a kernel takes; 1024 or more.
  /// The multiprocessors or cores, by which a reduction's grid is sized. Zero if it is unknown.
  int compute_units = 0;
};

}  // namespace crosscast::kit
