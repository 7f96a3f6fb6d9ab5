// What a binding needs to know of a function.
#pragma once

#include <string>
#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/function.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::detail {

/// For a binding whose numbers no Scalar can hold, and which so must convert them itself.
CROSSCAST_API std::vector<DType> parameter_dtypes(const Function& function);

/// For a binding that has no log: the warnings about `with_native` that the runtime would give.
CROSSCAST_API std::vector<std::string> backend_warnings(const Function& function,
                                                        const Runtime& runtime);

}  // namespace crosscast::detail
