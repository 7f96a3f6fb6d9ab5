#include "functions/paced_loop.hpp"

#include <chrono>

#include "elements.hpp"

namespace crosscast::cpu {

void PacedLoop::operator()(std::int64_t count, void** arguments, std::byte* results) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds quick{2};
  // Other elements may be much slower than those that proved it quick.
  constexpr std::int64_t most = 512;
  while (true) {
    resources_.stop_if_interrupted();
    const std::int64_t length = longest_call_.load(std::memory_order_relaxed);
    if (count <= length) return loop_(count, arguments, results);

    const bool is_timed = length < most;
    const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point();
    loop_(length, arguments, results);
    if (is_timed && Clock::now() - start < quick) {
      longest_call_.store(4 * length, std::memory_order_relaxed);
    }

    count -= length;
    results += length * element_size(function_.result);
    for (std::uint32_t k = 0; k < function_.parameter_count; ++k) {
      if (function_.passing[k] != XC_BY_VALUE) continue;
      arguments[k] =
          static_cast<std::byte*>(arguments[k]) + length * element_size(function_.parameters[k]);
    }
  }
}

}  // namespace crosscast::cpu
