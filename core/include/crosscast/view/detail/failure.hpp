// How typed views report bad input.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "crosscast/sdk/detail/host_device.hpp"

namespace crosscast::detail::typed {

/// Text as it is, an integer in decimal, and a sequence of integers as "[2, 3]".
template <class Part>
std::string spell(const Part& part) {
  if constexpr (std::is_convertible_v<Part, std::string>) {
    return part;
  } else if constexpr (std::is_integral_v<Part>) {
    return std::to_string(part);
  } else {
    std::string text = "[";
    for (const auto value : part) {
      if (text.size() > 1) text += ", ";
      text += std::to_string(value);
    }
    return text + "]";
  }
}

template <class... Parts>
std::string join(const Parts&... parts) {
  std::string text;
  (text.append(spell(parts)), ...);
  return text;
}

/// Throws on the host and traps in a kernel. It is not constexpr, so that reaching it in a constant
/// expression is a compile error. The parts come by value to let callers keep theirs in registers.
template <class Exception = std::invalid_argument, class... Parts>
[[noreturn]] CROSSCAST_HOST_DEVICE void fail([[maybe_unused]] Parts... parts) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  throw Exception(join(parts...));
#endif
}

}  // namespace crosscast::detail::typed
