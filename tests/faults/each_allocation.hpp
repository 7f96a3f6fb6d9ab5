#pragma once

#include <cstdint>
#include <functional>
#include <new>
#include <stdexcept>
#include <string>

#include "crosscast/error.hpp"
#include "heap.hpp"

namespace crosscast::testing {

/// Runs `work` once for each of its allocations, with only that one failing, and once more with all
/// that follow it failing too. `inspect` is then told whether the work failed. Gives how often it
/// did.
///
/// It throws if the work fails for any reason but memory, or if a run leaks. Neither function may
/// use Catch2, which keeps memory of its own.
inline int fail_each_allocation(
    const std::function<void()>& work,
    const std::function<void(bool has_failed)>& inspect = [](bool /*has_failed*/) {}) {
  work();  // This loads what stays for good.
  inspect(false);
  const std::int64_t blocks = heap::live_blocks();
  int failures = 0;
  for (const auto arm : {heap::fail_after, heap::run_out_after}) {
    bool has_struck = true;
    for (int step = 0; has_struck; ++step) {
      const auto complain = [step](const std::string& problem) {
        throw std::logic_error("at allocation " + std::to_string(step) + ": " + problem);
      };
      const auto disarm = [&has_struck] {
        has_struck = !heap::is_armed();
        heap::fail_after(-1);
      };
      bool has_failed = true;
      arm(step);
      try {
        work();
        disarm();
        has_failed = false;
      } catch (const std::bad_alloc&) {
        disarm();
      } catch (const Error& error) {
        disarm();
        // A plugin that runs out of memory while it starts is a backend that is unavailable.
        if (error.code() != ErrorCode::out_of_memory && error.code() != ErrorCode::unavailable) {
          complain(error.what());
        }
      }
      if (has_failed && !has_struck) complain("it failed by itself");
      inspect(has_failed);
      failures += has_failed ? 1 : 0;
    }
    // The last run had no fault, so it has left every cache as the first did.
    if (heap::live_blocks() > blocks) throw std::logic_error("some run leaked");
  }
  return failures;
}

}  // namespace crosscast::testing
