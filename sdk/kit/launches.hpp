// From a copy's layout to a kernel, its grid and its parameters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "crosscast/abi.h"
#include "kit/kernel_source.hpp"

namespace crosscast::kit {

struct PlannedLaunch {
  KernelKey key;
  std::int64_t groups;
  std::vector<std::byte> parameters;
};

/// The host's twin of XcReport in kernels/misfit.cl, as it is between copies.
struct Report {
  std::uint32_t failed = 0;
  std::uint32_t first_block = ~0U;
  std::int64_t index = -1;
  std::array<std::uint64_t, 2> bits{};
};

/// Whether both sides are one contiguous run.
bool is_contiguous(const xc_copy& copy);

/// Picks the kernel that suits the layout. With `addressed`, handles count toward alignment;
/// without it, they are taken to be aligned for 128-bit accesses. Throws XC_DECLINED for a rounding
/// that no kernel has, or has with so many axes.
PlannedLaunch plan_copy(const Target& target, const xc_copy& copy, bool addressed);

/// The two passes that find a copy's first misfit.
std::array<PlannedLaunch, 2> plan_search(const Target& target, const xc_copy& copy);

}  // namespace crosscast::kit
