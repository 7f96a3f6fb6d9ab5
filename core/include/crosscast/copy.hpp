#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/mode.hpp"

namespace crosscast {

namespace detail {
struct PlanState;
}

/// How a copy is made.
struct CopyOptions {
  Mode mode = Mode::checked;  ///< What becomes of a value that does not fit.
  /// Leave the destination as it was if a value does not fit. It costs a temporary array.
  bool all_or_nothing = false;
  /// If false, a route that passes through staging chunks is an error.
  bool allow_staging = true;
};

/// Converts every element of `source`, broadcast to the destination's shape, into `destination`.
///
/// The two may differ in dtype, layout and device, and may overlap: the result is as if the source
/// had been read first. The work is complete on return. Throws ConversionError for the first value
/// that does not fit; the destination's elements are then unspecified, unless it overlaps the
/// source or `all_or_nothing` is set.
CROSSCAST_API void copy(const Array& source, const Array& destination,
                        const CopyOptions& options = {});
/// The same with a chosen rounding. A stochastic one goes by the index in the destination.
CROSSCAST_API void copy_rounded(const Array& source, const Array& destination,
                                const Rounding& rounding, const CopyOptions& options = {});

/// Copies `count` elements between two row-major positions. See Array::offset.
inline void copy_n(const Array& source, std::int64_t source_start, const Array& destination,
                   std::int64_t destination_start, std::int64_t count,
                   const CopyOptions& options = {}) {
  copy(source.offset(source_start, count), destination.offset(destination_start, count), options);
}

/// A copy that has been validated and routed, to inspect or to run many times. It keeps its arrays
/// alive, and keeps its route when other backends start later.
class CROSSCAST_API Plan {
 public:
  /// Throws what `copy` would, other than ConversionError. It reads and writes no element.
  Plan(const Array& source, const Array& destination, const CopyOptions& options = {});
  Plan(const Array& source, const Array& destination, const CopyOptions& options,
       const Rounding& rounding);

  /// Copies what the source holds now.
  void run() const;
  /// The same copy between two other arrays, with the dtypes and devices of the first two. It is
  /// planned anew only if their shapes, strides or overlap differ.
  void run(const Array& source, const Array& destination) const;

  /// Whether the data passes through staging chunks.
  bool is_staged() const;
  /// One line for each step of the route: who does what.
  std::vector<std::string> steps() const;

 private:
  friend struct detail::Access;
  detail::Handle<const detail::PlanState> state_;
};

/// A heading and the numbered steps.
CROSSCAST_API std::string to_string(const Plan& plan);
/// Prints what `to_string` gives.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, const Plan& plan);

}  // namespace crosscast
