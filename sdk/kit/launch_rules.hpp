// What the launches of conversions, expressions and quantisation have in common.
#pragma once

#include <cstdint>

#include "crosscast/kit/target.hpp"
#include "crosscast/sdk/plugin.hpp"

namespace crosscast::kit {

inline constexpr std::int64_t serial_share = 1 << 14;  ///< The positions of one serial work item.
inline constexpr std::int64_t most_groups = 1 << 22;

/// A number that is as aligned as an operand's first byte. A handle counts only if it is an
/// address.
template <class Operand>
std::int64_t alignment_origin(const Operand& operand, bool addressed) {
  return operand.offset + (addressed ? reinterpret_cast<std::intptr_t>(operand.handle) : 0);
}

/// Declines the work otherwise.
inline void require_compute_dialect(const Target& target) {
  if (target.dialect.compute_prelude.empty())
    throw sdk::Failure(XC_DECLINED, "the device's dialect serves only conversions");
}

}  // namespace crosscast::kit
