#include "backend/named_kernel.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "backend/abi_input.hpp"

namespace crosscast::detail {
namespace {

template <class Struct>
std::vector<Struct> read_list(const Struct* const* list, std::int64_t count,
                              const std::string& what) {
  const std::string problem = "the list of " + what + " has a negative count or a null pointer";
  require(count == 0 || (count > 0 && list != nullptr), problem);
  std::vector<Struct> copies;
  for (const Struct* given : std::span(list, count)) {
    require(given != nullptr, problem);
    copies.push_back(read_abi_struct(given));
  }
  return copies;
}

bool has_newer_role(const xc_kernel_parameter& parameter) {
  return parameter.role > XC_PARAMETER_SCALAR;
}

NamedKernel::Parameter read_parameter(const xc_kernel_parameter& given, const std::string& kernel,
                                      std::span<const DType> plugin_dtypes) {
  NamedKernel::Parameter parameter{std::string(text_or_empty(given.name)), DType(given.dtype),
                                   std::nullopt};
  // Each runtime reads hundreds of parameters as it starts, so a message is made only on failure.
  const auto require_that = [&](bool holds, std::string_view problem) {
    if (!holds)
      require(false,
              "the parameter " + quote(parameter.name) + " of " + kernel + std::string(problem));
  };
  require_that(is_snake_case(parameter.name), " needs a name like \"group_size\"");
  require_that(given.role != 0, " has no role");
  if (given.role == XC_PARAMETER_SCALAR) {
    require_that(parameter.dtype.is_builtin() && given.shape == nullptr,
                 " is a scalar, so it needs a built-in dtype and no shape");
  }
  require_that(
      parameter.dtype.is_builtin() || std::ranges::count(plugin_dtypes, parameter.dtype) != 0,
      " has a dtype that is neither built in nor the plugin's own");
  if (given.shape == nullptr) return parameter;
  parameter.shape = ShapePattern::parse(given.shape);
  if (!parameter.shape) {
    require_that(false, " has the shape " + quote(given.shape) +
                            R"(; write one like "[rows, 3]" or "[..., n]")");
  }
  return parameter;
}

}  // namespace

std::vector<NamedKernel> read_kernels(const xc_kernels& table, std::span<const DType> dtypes,
                                      std::span<const xc_container> containers) {
  std::vector<NamedKernel> kernels;
  for (const xc_kernel& given : read_list(table.kernels, table.count, "kernels")) {
    NamedKernel kernel{namespaced_name(given.name), given.container, given.context, given.run};
    const std::string subject = "the kernel " + kernel.name;
    const std::vector<xc_kernel_parameter> parameters =
        read_list(given.parameters, given.parameter_count, "parameters of " + subject);
    if (given.flags != 0 || std::ranges::any_of(parameters, has_newer_role)) continue;

    require(kernel.run != nullptr, subject + " has no function");
    require(kernel.container == XC_CONTAINER_HOST ||
                std::ranges::count(containers, kernel.container) != 0,
            subject + " must be for host memory, or for the container of one of its devices");
    std::set<std::string_view> names;
    for (const xc_kernel_parameter& parameter : parameters) {
      auto& list = parameter.role == XC_PARAMETER_INPUT    ? kernel.inputs
                   : parameter.role == XC_PARAMETER_OUTPUT ? kernel.outputs
                                                           : kernel.scalars;
      list.push_back(read_parameter(parameter, subject, dtypes));
      if (!names.insert(parameter.name).second)
        require(false, subject + " has two parameters named " + quote(parameter.name));
    }
    require(!kernel.outputs.empty(), subject + " has no output");
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace crosscast::detail
