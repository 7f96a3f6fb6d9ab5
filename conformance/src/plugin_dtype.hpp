// A plugin's dtype, which the suite knows only by what the plugin makes of its carrier's values.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bits.hpp"
#include "case.hpp"

namespace crosscast::conformance {

/// The exact value of an element of a built-in dtype.
long double value_of(DType dtype, Bits bits);

/// Its conversions are ordinary copies of dense arrays, on the device under test. A plugin need not
/// have every mode, and a copy in one that it lacks throws Error, for having no route.
class PluginDType {
 public:
  PluginDType(Context& context, DType dtype) : context_(context), dtype_(dtype) {}

  DType dtype() const { return dtype_; }
  DType carrier() const { return dtype_.carrier(); }

  bool can_write(Mode mode) const { return has_route({carrier(), dtype_, mode}); }
  /// Of the modes that it can be written in, the one that gives most values a meaningful element.
  /// Throws Unsupported if there is none.
  Mode widest_mode() const;

  /// From the carrier. A result is absent if the mode refuses the value.
  std::vector<std::optional<Bits>> write(std::span<const Bits> values, Mode mode) const;
  /// What `widest_mode` makes of the values that it accepts.
  std::vector<Bits> elements_for(std::span<const Bits> values) const;
  /// To the carrier, which holds every value, so any mode serves. Throws Failure if an element is
  /// refused.
  std::vector<Bits> read(std::span<const Bits> elements) const;

  /// Whether two elements have one value, or both are NaN.
  bool are_equal(Bits first, Bits second) const;

  /// Values of the carrier that put the dtype to the test, in no order: some that it holds and
  /// their neighbours, values at every distance from the ends of its range, and some from all over
  /// the carrier's range, with its infinities and NaNs.
  std::vector<Bits> probes() const;

 private:
  std::vector<std::optional<Bits>> convert(std::span<const Bits> values, const Cast& cast) const;
  bool has_route(const Cast& cast) const;

  Context& context_;
  DType dtype_;
};

}  // namespace crosscast::conformance
