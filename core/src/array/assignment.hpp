// Writing to an array: the rules on shapes, overlap and constants.
#pragma once

#include <optional>
#include <vector>

#include "array/array_state.hpp"
#include "array/overlap.hpp"
#include "copy/routed_copy.hpp"
#include "crosscast/copy.hpp"

namespace crosscast::detail {

void require_writable(const ArrayState& array);
/// Also that no two of its elements overlap.
void require_destination(const ArrayState& array);

/// Short vectors are copied as their lanes. This is the source for `destination.as_lanes()`: a
/// value with one lane fills them all.
Array lanes_to_copy(const Array& source, const Array& destination);

/// Sets every element to one value, which is converted before anything is written.
void fill(const ArrayState& destination, const ElementBytes& value, Mode mode);

/// Throws the ConversionError for what a copy between these arrays found.
[[noreturn]] void throw_misfit(const ArrayState& source, const ArrayState& destination, Mode mode,
                               const Misfit& misfit);

/// A copy that is ready to run. It holds no array: each function takes two that are laid out as the
/// first two were, and overlap as those did. None may hold short vectors.
class Assignment {
 public:
  /// Validates, simplifies and resolves. Throws Error.
  Assignment(const ArrayState& source, const ArrayState& destination, const CopyOptions& options,
             const Rounding& rounding);

  Overlap overlap() const { return overlap_; }
  /// Null if there is nothing to do.
  const Route* first_route() const { return conversion_ ? &conversion_->route() : nullptr; }

  void run(const ArrayState& source, const ArrayState& destination) const;

  /// Queues the copy on one of a device's streams, if it is a single step that the device runs.
  /// `misfit` is filled in as for run_step. If this returns false, nothing has been written.
  bool queue(const ArrayState& source, const ArrayState& destination, const DeviceState& device,
             xc_stream* stream, Misfit& misfit) const;

  /// None if there is nothing to do, and two if the values go by way of a temporary array.
  std::vector<const Route*> routes() const;

 private:
  /// Whether elements that share one value must each round it by a draw of their own.
  bool must_expand(const ArrayState& source, const ArrayState& destination) const;

  CopyOptions options_;
  Rounding rounding_;
  Overlap overlap_ = Overlap::none;
  std::optional<RoutedCopy> conversion_;
  std::optional<RoutedCopy> write_back_;
};

/// An assignment that keeps its arrays alive: what a Plan is, and what a stream holds on to.
struct PlanState {
  PlanState(const Array& from, const Array& to, const CopyOptions& settings, const Rounding& chosen)
      : source(lanes_to_copy(from, to)),
        destination(to.as_lanes()),
        options(settings),
        rounding(chosen),
        assignment(state_of(source), state_of(destination), options, rounding) {}

  void run() const { assignment.run(state_of(source), state_of(destination)); }

  Array source;
  Array destination;
  CopyOptions options;
  Rounding rounding;
  Assignment assignment;
};

}  // namespace crosscast::detail
