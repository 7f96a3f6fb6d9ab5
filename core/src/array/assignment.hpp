// Writing to an array: the rules on shapes, overlap and constants, above the passes over memory.
#pragma once

#include <optional>
#include <vector>

#include "array/array_state.hpp"
#include "copy/pass.hpp"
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

/// A copy that is ready to run. The arrays must outlive it, and hold no short vectors.
class Assignment {
 public:
  /// Validates, simplifies and resolves. Throws Error.
  Assignment(const ArrayState& source, const ArrayState& destination, const CopyOptions& options);

  void run() const;

  /// Queues the copy on one of a device's streams, if it is a single step that the device runs.
  /// `misfit` is filled in as for run_step. If this returns false, nothing has been written.
  bool queue(const DeviceState& device, xc_stream* stream, Misfit& misfit) const;
  /// Throws ConversionError if there was a misfit.
  void check(const Misfit& misfit) const;

  /// None if there is nothing to do, and two if the values go by way of a temporary array.
  std::vector<const Route*> routes() const;

 private:
  const ArrayState& source_;
  const ArrayState& destination_;
  Mode mode_;
  std::optional<Pass> conversion_;
  std::optional<Pass> write_back_;
};

/// An assignment that keeps its arrays alive: what a Plan is, and what a stream holds on to.
struct PlanState {
  PlanState(const Array& from, const Array& to, const CopyOptions& settings)
      : source(lanes_to_copy(from, to)),
        destination(to.as_lanes()),
        options(settings),
        assignment(state_of(source), state_of(destination), options) {}

  Array source;
  Array destination;
  CopyOptions options;
  Assignment assignment;
};

}  // namespace crosscast::detail
