// The kernel "crosscast.quantize". To dequantise is one pass as an expression, and needs none.
#pragma once

#include <string>

#include "crosscast/kit/target.hpp"
#include "crosscast/sdk/detail/quantization.hpp"

namespace crosscast::kit {

/// All that decides the kernel's source, besides the target.
struct QuantizeKey {
  sdk::detail::QuantizedDtypes dtypes;
  int team;   ///< The work items that share a block.
  int lanes;  ///< The elements that one load or store moves.
  bool searches;
};

/// For computing_source.
std::string quantize_source(const Target& target, const QuantizeKey& key);

void add_quantize_kernel(sdk::KernelTable& table, xc_container container);

}  // namespace crosscast::kit
