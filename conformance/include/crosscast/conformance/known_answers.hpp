#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "crosscast/conformance/reference.hpp"
#include "crosscast/dtype.hpp"

namespace crosscast::conformance {

/// A conversion whose results are written out, so that it checks the reference as well as a device.
struct KnownAnswer {
  DType from;
  std::string_view value;  ///< For people: "65520", "2^54-1".
  std::uint64_t bits;
  DType to;
  Conversion results;
};

/// The examples of docs/numerics.md, and values that array libraries are known to get wrong.
std::span<const KnownAnswer> known_answers();

}  // namespace crosscast::conformance
