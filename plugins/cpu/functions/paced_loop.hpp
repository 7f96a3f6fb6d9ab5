#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "crosscast/abi_expressions.h"
#include "resources.hpp"

namespace crosscast::cpu {

/// A user function's loop, which may take any time and cannot be interrupted. So it gets a few
/// elements at first, and more for as long as it proves quick. Any thread may call it.
class PacedLoop {
 public:
  PacedLoop(const Resources& resources, const xc_function& function, xc_host_loop loop)
      : resources_(resources), function_(function), loop_(loop) {}

  /// As xc_host_loop, but it may change `arguments`.
  void operator()(std::int64_t count, void** arguments, std::byte* results) const;

 private:
  const Resources& resources_;
  const xc_function& function_;
  xc_host_loop loop_;
  mutable std::atomic<std::int64_t> longest_call_ = 8;
};

}  // namespace crosscast::cpu
