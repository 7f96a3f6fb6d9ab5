#include "function/native_backends.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "crosscast/detail/function_facts.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

std::vector<std::string> warnings_for(const FunctionState& function, const RuntimeState& runtime) {
  std::vector<std::string> warnings;
  if (function.other_backends().empty()) return warnings;
  std::vector<std::string> known = runtime.known_backends();
  // `with_native` takes only identifiers.
  for (std::string& name : known) std::ranges::replace(name, '-', '_');

  for (const auto& [owner, backend] : function.other_backends()) {
    if (const auto nearest = nearest_name(backend, known); nearest && *nearest != backend) {
      warnings.push_back("with_native has no effect on the function " + owner + ": " +
                         unknown_name("backend", backend, known));
    }
  }
  return warnings;
}

}  // namespace

void warn_of_mistyped_backends(const FunctionState& function, RuntimeState& runtime) {
  for (const std::string& warning : warnings_for(function, runtime)) runtime.warn_once(warning);
}

std::vector<std::string> backend_warnings(const Function& function, const Runtime& runtime) {
  return warnings_for(function_of(function), *Access::state(runtime));
}

}  // namespace crosscast::detail
