// copy_flat: values or arrays, one after another, into a run of row-major positions.
#include <algorithm>
#include <string>

#include "array/array_state.hpp"
#include "array/assignment.hpp"
#include "array/overlap.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

using Sources = std::span<const Array>;

/// The position after the last value. Throws Error if the destination ends before that.
std::int64_t end_position(Sources sources, const Array& destination, std::int64_t start) {
  const std::string elements = std::to_string(destination.size()) + " elements";
  if (start < 0 || start > destination.size()) {
    throw Error(ErrorCode::out_of_bounds,
                "cannot copy to position " + std::to_string(start) + " of an array of " + elements);
  }
  std::int64_t end = start;
  for (const Array& source : sources) {
    if (source.size() > destination.size() - end) {
      throw Error(ErrorCode::out_of_bounds, "an array of " + elements + " does not have " +
                                                std::to_string(source.size()) + " from position " +
                                                std::to_string(end) +
                                                "; use a larger destination, or an earlier start");
    }
    end += source.size();
  }
  return end;
}

/// Whether `offset` is sure to give a view of it.
bool is_one_run(const Array& array) { return array.rank() <= 1 || array.is_contiguous(); }

/// The elements of `run` that take `source`, in its shape.
Array part_for(const Array& source, const Array& run, std::int64_t position) {
  return run.offset(position, source.size()).reshape(source.shape());
}

/// Whether copying straight into `run` could neither stop at a value nor change a later source.
bool is_safe_in_place(Sources sources, const Array& run, Mode mode) {
  return std::ranges::none_of(sources, [&](const Array& source) {
    return can_fail(source.dtype().lane_dtype(), run.dtype().lane_dtype(), mode) ||
           overlap_of(state_of(source), state_of(run)) != Overlap::none;
  });
}

/// Throws what `concatenate_into` would, other than ConversionError, and writes nothing.
void require_routes(Sources sources, const Array& run, Mode mode) {
  std::int64_t position = 0;
  for (const Array& source : sources) {
    const Plan checked(source, part_for(source, run, position), {.mode = mode});
    position += source.size();
  }
}

/// The same error, with its index counted among all the values. A lane stays an index of its own.
ConversionError at_flat_position(const ConversionError& error, const Array& source,
                                 std::int64_t position) {
  const Dims strides = contiguous_strides(source.shape(), 1);
  Dims index{position};
  for (std::size_t axis = 0; axis < error.index().size(); ++axis) {
    if (axis < strides.size()) {
      index[0] += error.index()[axis] * strides[axis];
    } else {
      index.push_back(error.index()[axis]);
    }
  }
  return {{index, error.value(), error.source_dtype(), error.destination_dtype(), error.mode()},
          error.imaginary()};
}

/// Fills `run`, which has one axis, and as many elements as the sources have together.
void concatenate_into(Sources sources, const Array& run, Mode mode) {
  std::int64_t position = 0;
  for (const Array& source : sources) {
    try {
      copy(source, part_for(source, run, position), {.mode = mode});
    } catch (const ConversionError& error) {
      throw at_flat_position(error, source, position);
    }
    position += source.size();
  }
}

/// Copies `values`, which has one axis, to the positions from `start` on of an array of any layout.
/// Positions 2 to 13 of a 4 by 4 matrix are the end of row 0, rows 1 and 2, and the start of row 3.
void write_positions(const Array& values, const Array& destination, std::int64_t start) {
  if (values.size() == 0) return;
  if (is_one_run(destination)) return copy(values, destination.offset(start, values.size()));

  const std::int64_t row_size = destination.size() / destination.shape()[0];
  for (std::int64_t done = 0; done < values.size();) {
    const std::int64_t row = (start + done) / row_size;
    const std::int64_t column = (start + done) % row_size;
    const std::int64_t left = values.size() - done;
    if (column == 0 && left >= row_size) {
      const Array rows = destination.slice(0, {row, row + left / row_size});
      copy(part_for(rows, values, done), rows);
      done += rows.size();
    } else {
      const std::int64_t count = std::min(left, row_size - column);
      write_positions(values.offset(done, count), destination[row], column);
      done += count;
    }
  }
}

}  // namespace

std::int64_t write_arrays(Sources sources, const Array& destination, std::int64_t start,
                          Mode mode) {
  const std::int64_t end = end_position(sources, destination, start);
  if (is_one_run(destination)) {
    const Array run = destination.offset(start, end - start);
    require_destination(state_of(run));
    if (is_safe_in_place(sources, run, mode)) {
      require_routes(sources, run, mode);
      concatenate_into(sources, run, mode);
      return end;
    }
  } else {
    require_destination(state_of(destination));
  }
  const Array packed = empty(destination.device(), {end - start}, destination.dtype());
  concatenate_into(sources, packed, mode);
  write_positions(packed, destination, start);
  return end;
}

std::int64_t write_buffer(const void* values, DType values_dtype, std::int64_t count,
                          const Array& destination, std::int64_t start, Mode mode) {
  const Array source = destination.device().runtime().wrap_bytes(values, values_dtype, {count});
  return write_arrays({&source, 1}, destination, start, mode);
}

}  // namespace crosscast::detail
