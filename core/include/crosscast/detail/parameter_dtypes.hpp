#pragma once

#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/function.hpp"

namespace crosscast::detail {

/// For a binding whose numbers no Scalar can hold, and which so must convert them itself.
CROSSCAST_API std::vector<DType> parameter_dtypes(const Function& function);

}  // namespace crosscast::detail
