// The language of function bodies, in C++: OpenCL C's types, short vectors and built-ins. Code sees
// them in the namespace crosscast::dialect, or in a class derived from crosscast::dialect::Scope.
//
// The parts below are C++17 and need no system header. Joined in this order, they are also the text
// that plugins compile at run time. NVRTC needs --device-as-default-execution-space for it.
#pragma once

#include <cfloat>
#include <climits>
#include <cmath>

// clang-format off
#include "crosscast/sdk/operation_rows.hpp"
#include "crosscast/sdk/dialect/c_macros.hpp"
#include "crosscast/sdk/dialect/types.hpp"
#include "crosscast/sdk/dialect/primitives.hpp"
#include "crosscast/sdk/dialect/operators.hpp"
#include "crosscast/sdk/dialect/integer.hpp"
#include "crosscast/sdk/dialect/relational.hpp"
#include "crosscast/sdk/dialect/elementary.hpp"
#include "crosscast/sdk/dialect/float_math.hpp"
#include "crosscast/sdk/dialect/atomics.hpp"
#include "crosscast/sdk/dialect/short_vectors.hpp"
#include "crosscast/sdk/dialect/overloads.hpp"
#include "crosscast/sdk/dialect/vector_operators.hpp"
#include "crosscast/sdk/dialect/names.hpp"
// clang-format on
