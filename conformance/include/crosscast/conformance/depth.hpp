#pragma once

namespace crosscast::conformance {

/// How much time to spend. See docs/conformance.md.
enum class Depth {
  quick,     ///< A fixed sample of the conversions, for devices that compile a kernel for each.
  standard,  ///< Every conversion, with a sample of the values that it must refuse.
  thorough   ///< Every conversion with more values and layouts, and each refused value by itself.
};

}  // namespace crosscast::conformance
