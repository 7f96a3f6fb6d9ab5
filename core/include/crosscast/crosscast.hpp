// The whole C++ API. See docs/arrays.md.
#pragma once

#include "crosscast/array.hpp"
#include "crosscast/config.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/device.hpp"
#include "crosscast/dims.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/element.hpp"
#include "crosscast/error.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/native.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/scalar.hpp"
#include "crosscast/stream.hpp"
#include "crosscast/view/array_bridge.hpp"
