// One call into a plugin.
#pragma once

#include <cstdint>

#include "crosscast/rounding.hpp"
#include "crosscast/sdk/detail/iteration_space.hpp"
#include "routing/route.hpp"

namespace crosscast::detail {

using sdk::detail::IterationSpace;

/// The operands of a copy's iteration space.
struct Side {
  static constexpr int source = 0;
  static constexpr int destination = 1;
  static constexpr int index = 2;  ///< See xc_layout.
  static constexpr int count = 3;
};

/// An allocation, or foreign memory, whose memory space and dtype the step knows.
struct Memory {
  void* handle = nullptr;
  std::int64_t size = 0;
  std::int64_t origin = 0;  ///< The byte from which an iteration space's offsets count.

  Memory from(std::int64_t offset) const { return {handle, size, origin + offset}; }
};

/// The first value that failed a check.
struct Misfit : xc_misfit {
  Misfit() : xc_misfit{sizeof(xc_misfit), -1, {}} {}
  bool found() const { return index >= 0; }

  DType dtype = uint8;     ///< In a copy: what the failing step read.
  std::int64_t node = -1;  ///< In an expression: the cast that failed.
};

/// Runs a step that is not windowed, over a simplified space. With a stream it may only queue the
/// work, and `misfit` is then filled in by the time that the stream has been waited for. Only
/// an entry whose key is XC_MODE_WITH_ROUNDING heeds the rounding.
///
/// Returns false if the entry declined. Throws Error for any other failure but a misfit.
[[nodiscard]] bool run_step(const RouteStep& step, const Memory& source, const Memory& destination,
                            const IterationSpace& space, Misfit& misfit,
                            xc_stream* stream = nullptr, const Rounding& rounding = {});

/// Moves bytes between the host and memory on a device, from that memory's origin on.
void transfer(RouteStep::Kind direction, const MemorySpace& memory_space, const Memory& memory,
              void* host, std::int64_t size, xc_stream* stream = nullptr);

/// The address of the origin, in a memory space that the host can address.
std::byte* host_address(const MemorySpace& memory_space, const Memory& memory);

}  // namespace crosscast::detail
