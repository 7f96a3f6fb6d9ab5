#include "kernel/arguments.hpp"

#include <array>
#include <string_view>

#include "array/assignment.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

using Parameters = std::span<const NamedKernel::Parameter>;

/// The inputs, or the outputs.
struct ArrayList {
  std::string role;
  Parameters parameters;
  std::span<const Array> arrays;

  std::string subject(std::size_t k) const { return "the " + role + " " + parameters[k].name; }
};

std::optional<Mismatch> compare_counts(const std::string& role, std::size_t expected,
                                       std::size_t given) {
  if (given == expected) return std::nullopt;
  return Mismatch{Mismatch::Kind::count, "it takes " + std::to_string(expected) + " " + role +
                                             (expected == 1 ? "" : "s") + ", not " +
                                             std::to_string(given)};
}

std::optional<Mismatch> compare_dtypes(const ArrayList& list) {
  for (std::size_t k = 0; k < list.arrays.size(); ++k) {
    const DType expected = list.parameters[k].dtype;
    const DType given = list.arrays[k].dtype();
    if (given == expected) continue;
    return Mismatch{Mismatch::Kind::dtype, list.subject(k) + " must be " +
                                               std::string(expected.name()) + ", not " +
                                               std::string(given.name())};
  }
  return std::nullopt;
}

std::optional<Mismatch> compare_shapes(const ArrayList& list, AxisBindings& bindings) {
  for (std::size_t k = 0; k < list.arrays.size(); ++k) {
    const std::optional<ShapePattern>& pattern = list.parameters[k].shape;
    const Dims& given = list.arrays[k].shape();
    if (!pattern || pattern->match(given, bindings)) continue;
    return Mismatch{Mismatch::Kind::shape, list.subject(k) + " must have the shape " +
                                               pattern->describe(bindings) + ", not " +
                                               to_string(given)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mismatch> find_mismatch(const NamedKernel& kernel, const KernelArguments& arguments) {
  const std::array lists{ArrayList{"input", kernel.inputs, arguments.inputs},
                         ArrayList{"output", kernel.outputs, arguments.outputs}};
  for (const ArrayList& list : lists) {
    if (auto found = compare_counts(list.role, list.parameters.size(), list.arrays.size())) {
      return found;
    }
  }
  if (auto found = compare_counts("scalar", kernel.scalars.size(), arguments.scalars.size())) {
    return found;
  }
  for (const ArrayList& list : lists) {
    if (auto found = compare_dtypes(list)) return found;
  }
  AxisBindings bindings;
  for (const ArrayList& list : lists) {
    if (auto found = compare_shapes(list, bindings)) return found;
  }
  return std::nullopt;
}

void require_separate_outputs(const NamedKernel& kernel, std::span<const Array> outputs) {
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    require_destination(state_of(outputs[k]));
    for (std::size_t earlier = 0; earlier < k; ++earlier) {
      if (!may_share_bytes(outputs[k], outputs[earlier])) continue;
      throw Error(ErrorCode::invalid_argument,
                  "cannot call " + kernel.name + ": the outputs " + kernel.outputs[earlier].name +
                      " and " + kernel.outputs[k].name + " overlap; give each its own array");
    }
  }
}

std::vector<std::uint64_t> convert_scalars(const NamedKernel& kernel,
                                           std::span<const Scalar> scalars) {
  std::vector<std::uint64_t> bits;
  for (std::size_t k = 0; k < scalars.size(); ++k) {
    const DType dtype = kernel.scalars[k].dtype;
    const Mode mode = dtype.kind() == DTypeKind::floating_point ? Mode::checked : Mode::exact;
    try {
      bits.push_back(scalars[k].to(dtype, mode).bits());
    } catch (const ConversionError&) {
      throw ConversionError({{}, scalars[k], scalars[k].dtype(), dtype, mode},
                            "cannot call " + kernel.name + ": the scalar " +
                                kernel.scalars[k].name + " = " + to_string(scalars[k]) +
                                " is no value of " + std::string(dtype.name()) + " (" +
                                dtype.range() + ")");
    }
  }
  return bits;
}

}  // namespace crosscast::detail
