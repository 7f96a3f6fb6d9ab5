// The kit's kernels as source, for tests that read what a real compiler makes of them.
#pragma once

#include <string>
#include <vector>

#include "kit/kernel_source.hpp"

namespace crosscast::testing {

struct KernelSample {
  std::string name;  ///< It says "float64" if the kernel has a value of that dtype.
  std::string source;
};

/// The kernel of a kind that takes the widest accesses.
kit::KernelKey packed_kernel(kit::KernelKey::Kind kind, xc_dtype from, xc_dtype to,
                             xc_mode mode = XC_MODE_CHECKED);
/// The dense kernel of each conversion that has kernels of its own.
std::vector<kit::KernelKey> all_conversions();
/// Every form of kernel that a layout can ask for, for one conversion.
std::vector<kit::KernelKey> all_forms(const kit::KernelKey& conversion);

std::vector<KernelSample> sources_of(const kit::Target& target,
                                     const std::vector<kit::KernelKey>& keys);
/// At least one kernel from each file of sdk/kit/kernels, and every float32 built-in.
std::vector<KernelSample> one_of_each_kind(const kit::Target& target);
/// One kernel for each dtype, with every built-in that takes it lane by lane.
std::vector<KernelSample> all_builtins(const kit::Target& target);

}  // namespace crosscast::testing
