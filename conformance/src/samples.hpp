// Source values paired with what the reference makes of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bits.hpp"
#include "crosscast/conformance/depth.hpp"
#include "crosscast/conformance/reference.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"

namespace crosscast::conformance {

struct Cast {
  DType from;
  DType to;
  Mode mode = Mode::checked;

  /// "float32/float16/checked"
  std::string name() const;
};

struct Sample {
  Bits source;
  std::optional<Bits> result;  ///< Absent for a misfit.
};

/// It is the same bits in every built-in dtype, and fits them all.
inline constexpr Sample zero_sample{0, 0};

Sample make_sample(const Cast& cast, std::uint64_t source);

struct Samples {
  std::vector<Sample> fitting;  ///< Never empty.
  std::vector<Sample> misfits;
};

/// Gives `source_values` as samples. It keeps the reference's answers for the last pair of dtypes,
/// since the cases for one pair come together.
class SampleCache {
 public:
  SampleCache(Depth depth, std::uint64_t seed) : depth_(depth), seed_(seed) {}

  Samples all(const Cast& cast);
  /// As `all`, but with at most about a thousand fitting samples, each with a different result, so
  /// that an element in the wrong place is unlikely to look right.
  Samples distinct(const Cast& cast);

 private:
  struct Answer {
    std::uint64_t source;
    Conversion results;
  };

  Depth depth_;
  std::uint64_t seed_;
  std::optional<Cast> last_;
  std::vector<Answer> answers_;
};

}  // namespace crosscast::conformance
