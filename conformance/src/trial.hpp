// Runs one copy, and checks every byte that it could have touched against the model.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "case.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/detail/registrations.hpp"
#include "operand.hpp"
#include "samples.hpp"

namespace crosscast::conformance {

/// What a source holds, by row-major position among its stored elements. It borrows the samples.
class Contents {
 public:
  /// The samples in order, from `first` on, and round again if there are too few.
  static Contents in_order(const std::vector<Sample>& samples, std::int64_t first = 0) {
    return {samples, static_cast<std::uint64_t>(first), false};
  }
  /// A random sample at each position.
  static Contents scattered(const std::vector<Sample>& samples, Random& random) {
    return {samples, random.bits(), true};
  }
  /// One sample everywhere.
  explicit Contents(const Sample& sample) : filler_(sample) {}

  /// Overrides one position.
  Contents& put(std::int64_t position, const Sample& sample) {
    overrides_.emplace_back(position, sample);
    return *this;
  }

  const Sample& at(std::int64_t position) const;

 private:
  Contents(const std::vector<Sample>& samples, std::uint64_t first, bool is_scattered)
      : samples_(&samples), first_(first), is_scattered_(is_scattered) {}

  const std::vector<Sample>* samples_ = nullptr;
  Sample filler_ = zero_sample;
  std::uint64_t first_ = 0;
  bool is_scattered_ = false;
  std::vector<std::pair<std::int64_t, Sample>> overrides_;
};

struct Trial {
  /// Of the same shape.
  OperandModel source;
  OperandModel destination;
  CopyOptions options = {};
  /// Both lie in one buffer, at the source's place, where they may overlap.
  bool shares_buffer = false;
  /// Anything that should have the effect of the copy.
  std::function<void(const Array& source, const Array& destination, const CopyOptions&)> action =
      crosscast::copy;
  Rounding rounding = {};  ///< With one, there is no other action.
};

/// A cast between two layouts on the device.
Trial make_trial(const Cast& cast, const SlicedLayout& source, const SlicedLayout& destination);

/// Throws Failure unless the destination gets the samples' results, or the first misfit is
/// reported, and nothing else changes.
void check(Context& context, const Trial& trial, const Contents& contents);

/// A copy that goes straight to one entry, past the planner.
struct EntryTrial {
  OperandModel source;
  OperandModel destination;
  bool on_stream;
  std::function<detail::EntryResult(const Array& source, const Array& destination, bool on_stream)>
      run;
  /// Whether a result is as good as the expected one, which has other bits.
  std::function<bool(Bits expected, Bits actual)> is_equivalent;
};

/// As `check`, by the rules of xc_copy_entry. Returns false if the entry declined.
bool check(Context& context, const EntryTrial& trial, const Contents& contents);

}  // namespace crosscast::conformance
