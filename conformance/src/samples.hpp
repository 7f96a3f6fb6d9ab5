// Source values paired with what the reference makes of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bits.hpp"
#include "crosscast/conformance/depth.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/rounding.hpp"

namespace crosscast::conformance {

struct Cast {
  DType from;
  DType to;
  Mode mode = Mode::checked;
  Rounding rounding = {};

  /// "float32/float16/checked", and then "/up" for a chosen rounding.
  std::string name() const;
};

struct Sample {
  Bits source;
  std::optional<Bits> result;  ///< Absent for a misfit.
};

/// It is the same bits in every dtype that has a zero, and fits them all.
inline constexpr Sample zero_sample{0, 0};

/// Only a stochastic rounding depends on the row-major index.
Sample make_sample(const Cast& cast, Bits source, std::int64_t index = 0);
/// A plain value that fits: zero, or else one.
Sample filler_for(const Cast& cast);

struct Samples {
  std::vector<Sample> fitting;  ///< Never empty.
  std::vector<Sample> misfits;
};

/// Gives `source_values` as samples. It keeps the values for the last pair of dtypes,
/// since the cases for one pair come together.
class SampleCache {
 public:
  SampleCache(Depth depth, std::uint64_t seed) : depth_(depth), seed_(seed) {}

  Samples all(const Cast& cast);
  /// As `all`, but with at most about a thousand fitting samples, each with a different result, so
  /// that an element in the wrong place is unlikely to look right.
  Samples distinct(const Cast& cast);

 private:
  Depth depth_;
  std::uint64_t seed_;
  std::optional<Cast> last_;
  std::vector<Bits> sources_;
};

}  // namespace crosscast::conformance
