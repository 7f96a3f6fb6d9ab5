// `with_native` takes any backend's name, since one program serves many machines. Only a runtime
// knows enough to tell a slip from a backend that is absent.
#pragma once

#include "function/function_state.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {

/// Warns, once, of each backend that the function or a dependency has a native function for, if the
/// runtime does not know its name but knows one that is close.
void warn_of_mistyped_backends(const FunctionState& function, RuntimeState& runtime);

}  // namespace crosscast::detail
