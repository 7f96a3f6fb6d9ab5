// The kit's scalar rules under the plugin's prelude, compiled for the host.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace crosscast::testing {

struct HostDialect {
  std::string_view name;
  /// xc_convert of sdk/kit/kernels/convert.cl.
  std::uint64_t (*convert)(std::uint64_t bits, int from, int to, int mode, unsigned* misfit);
  /// xc_convert_pair of the same file.
  void (*convert_pair)(std::uint64_t* first, std::uint64_t* second, int from, int to, int mode,
                       unsigned* misfit);
};

/// One for each set of instructions that the prelude can use. write_host_dialects.cpp defines it.
std::vector<HostDialect> host_dialects();

}  // namespace crosscast::testing
