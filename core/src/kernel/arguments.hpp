// Whether the arguments of a call suit a version of a named kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/named_kernel.hpp"
#include "crosscast/array.hpp"

namespace crosscast::detail {

struct KernelArguments {
  std::span<const Array> inputs;
  std::span<const Array> outputs;
  std::span<const Scalar> scalars;
};

struct Mismatch {
  /// In the order of the checks, so a later kind means that the version came closer.
  enum class Kind { count, dtype, shape };

  Kind kind;
  std::string reason;
};

/// The first way in which the arguments break the signature, if they do.
std::optional<Mismatch> find_mismatch(const NamedKernel& kernel, const KernelArguments& arguments);

/// Throws Error unless each output can be written, and shares no element with another.
void require_separate_outputs(const NamedKernel& kernel, std::span<const Array> outputs);

/// The bits of each scalar in its parameter's dtype. A float is rounded; any other must be exact.
/// Throws ConversionError.
std::vector<std::uint64_t> convert_scalars(const NamedKernel& kernel,
                                           std::span<const Scalar> scalars);

}  // namespace crosscast::detail
