#include "function/native_backends.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "values/names.hpp"

namespace crosscast::detail {

void warn_of_mistyped_backends(const FunctionState& function, RuntimeState& runtime) {
  if (function.other_backends().empty()) return;
  std::vector<std::string> known = runtime.known_backends();
  // `with_native` takes only identifiers.
  for (std::string& name : known) std::ranges::replace(name, '-', '_');

  for (const auto& [owner, backend] : function.other_backends()) {
    if (const auto nearest = nearest_name(backend, known); nearest && *nearest != backend) {
      runtime.warn_once("with_native has no effect on the function " + owner + ": " +
                        unknown_name("backend", backend, known));
    }
  }
}

}  // namespace crosscast::detail
