// The kit's scalar rules under the plugin's prelude, compiled for the host.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace crosscast::testing {

struct HostDialect {
  std::string_view name;
  /// xc_convert_rounded and xc_rounding_draw of sdk/kit/kernels/element.cl.
  std::uint64_t (*convert)(std::uint64_t bits, int from, int to, int mode, int rounding,
                           unsigned draw, unsigned* misfit);
  unsigned (*draw)(std::uint64_t seed, std::int64_t number);
  /// xc_convert_pair of sdk/kit/kernels/convert.cl.
  void (*convert_pair)(std::uint64_t* first, std::uint64_t* second, int from, int to, int mode,
                       unsigned* misfit);
};

/// One for each set of instructions that the prelude can use. write_host_dialects.cpp defines it.
std::vector<HostDialect> host_dialects();

}  // namespace crosscast::testing
