// A host extension by which long work on the calling thread learns that it should stop. It is
// private to the core and the CPU plugin.
#pragma once

#include <cstddef>

namespace crosscast::sdk::detail {

inline constexpr const char* interrupts_extension = "crosscast.detail.interrupts";

struct Interrupts {
  std::size_t struct_size;
  /// It takes nanoseconds, and is false on any thread but the one that called the plugin. Once it
  /// is true, the plugin should fail soon, with any status and no reason.
  bool (*is_interrupted)() noexcept;
};

}  // namespace crosscast::sdk::detail
