#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/device.hpp"
#include "crosscast/dims.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/element.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/rounding.hpp"
#include "crosscast/scalar.hpp"
#include "crosscast/shared_span.hpp"

namespace crosscast {

class Expression;

namespace detail {
struct ArrayState;
}

/// Python's start:stop:step. Negative bounds count from the end, and bounds past it are clipped.
struct Slice {
  /// Absent: the end at which the steps begin.
  std::optional<std::int64_t> start = std::nullopt;
  std::optional<std::int64_t> stop = std::nullopt;  ///< Left out. Absent: on to the other end.
  std::int64_t step = 1;                            ///< It may be negative, but not zero.
};

/// An array's memory as its backend knows it.
struct NativeMemory {
  void* handle;         ///< A host pointer, a CUdeviceptr, a cl_mem.
  std::int64_t offset;  ///< Bytes from the handle to the element at index zero.
  bool is_address;      ///< Whether the offset can be added to the handle.
};

/// A shared handle to N-dimensional data: a dtype, a shape and strides over some storage.
///
/// Copies and views share that storage and keep it alive. As with a pointer, a const Array can
/// still be written through; `read_only` gives one that cannot. Any number of threads may read an
/// array, or write to separate parts of it. Negative indices and axes count from the end.
class CROSSCAST_API Array {
 public:
  DType dtype() const;        ///< The type of its elements.
  const Dims& shape() const;  ///< The length of each axis.
  /// The number of axes.
  int rank() const { return static_cast<int>(shape().size()); }
  std::int64_t size() const;  ///< The number of elements.
  /// The bytes that its elements take, without any gaps between them.
  std::int64_t size_bytes() const;
  /// In elements. Throws Error for foreign memory whose strides are not whole elements.
  Dims strides() const;
  const Dims& byte_strides() const;  ///< For each axis, the bytes from one element to the next.

  Device device() const;                 ///< Where its elements are.
  const std::string& container() const;  ///< "host", "mapped_file", "cuda.pinned".
  bool is_contiguous() const;            ///< Row-major, without gaps.
  bool is_writable() const;  ///< False for const memory, a broadcast and what `read_only` gives.
  /// Whether `data` can give an address that the host may use.
  bool is_host_accessible() const;
  /// Whether the storage is still one value that stands for every element. See `constant`.
  bool is_constant() const;

  // Views. None of them copies an element; where no such view exists they throw Error.

  /// Fixes the first axis at a position.
  Array operator[](std::int64_t position) const { return index(0, position); }
  /// Fixes an axis at a position, and so removes it.
  Array index(int axis, std::int64_t position) const;
  Array slice(int axis, const Slice& range) const;
  /// Slices the leading axes, one range each.
  Array slice(std::initializer_list<Slice> ranges) const;
  /// The elements from `start` on, or `count` of them, in row-major order and on one axis.
  Array offset(std::int64_t start, std::optional<std::int64_t> count = std::nullopt) const;
  /// Reverses the order of the axes, or swaps two.
  Array transpose() const;
  Array transpose(int first_axis, int second_axis) const;
  /// Axis k of the result is axis `order[k]` of this array.
  Array permute(const Dims& order) const;
  /// Repeats axes of length one, and adds leading axes, as NumPy does. The result is read-only.
  Array broadcast(const Dims& shape) const;
  /// One extent may be -1, for whatever is left.
  Array reshape(const Dims& shape) const;
  /// The same bytes under another dtype. If the sizes differ, the last axis must be contiguous, and
  /// it changes length.
  Array reinterpret(DType dtype) const;
  Array read_only() const;  ///< A view that refuses writes.
  /// Makes the last axis, which must be contiguous, the lanes of a short vector dtype.
  Array as_vectors() const;
  /// The way back: a short vector's lanes become a last axis. Any other array stays as it is.
  Array as_lanes() const;
  /// The real parts of complex elements. Any other array is its own real part.
  Array real() const;
  /// The imaginary parts of complex elements. Throws Error for any other dtype.
  Array imag() const;

  // Elements. Whatever converts throws ConversionError if the mode refuses a value.

  /// One element. For a plugin's dtype, it comes in that dtype's carrier. No Scalar is
  /// complex, so give such an element's type, or get it from `real()` and `imag()`.
  Scalar get(const Dims& index) const;
  template <Element T>
  T get(const Dims& index, Mode mode = Mode::checked) const {
    if constexpr (RealElement<T>) {
      return get(index).as<T>(mode);
    } else {
      return element(index).to_vector<T>(mode)[0];
    }
  }
  /// Converts a value, and stores it as one element.
  void set(const Dims& index, Scalar value, Mode mode = Mode::checked) const;

  /// Sets every element, or those of `offset(start, count)`. On an error nothing is written.
  void fill(Scalar value, Mode mode = Mode::checked) const;
  void fill(Scalar value, std::int64_t start, std::int64_t count, Mode mode = Mode::checked) const {
    offset(start, count).fill(value, mode);
  }

  /// Computes an expression into the elements, in one pass. See expression.hpp.
  void assign(const Expression& value, Mode mode = Mode::checked) const;

  // Copies. Each result is new, contiguous and writable.

  /// A new, contiguous array on another device, in another dtype, or both.
  Array to(const Device& device, DType dtype, Mode mode = Mode::checked) const;
  Array to(DType dtype, Mode mode = Mode::checked) const { return to(device(), dtype, mode); }
  Array to(const Device& device) const { return to(device, dtype()); }
  Array to(const Device& device, DType dtype, const Rounding& rounding,
           Mode mode = Mode::checked) const;
  Array to(DType dtype, const Rounding& rounding, Mode mode = Mode::checked) const {
    return to(device(), dtype, rounding, mode);
  }
  /// A new, contiguous array with the same elements.
  Array clone() const { return to(device(), dtype()); }

  /// The elements in row-major order, from any device, layout and dtype.
  template <Element T>
  std::vector<T> to_vector(Mode mode = Mode::checked) const {
    std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> values(size());
    read_into(values.data(), dtype_of<T>, mode);
    if constexpr (std::is_same_v<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  // The memory itself. Asking for it gives a constant array its storage.

  /// Whether `span<T>` would work: the array is contiguous, host-accessible and aligned, holds T,
  /// and is writable unless T is const.
  template <Element T>
  bool has_span() const {
    return span_obstacle(dtype_of<T>, !std::is_const_v<T>) == nullptr;
  }
  /// The elements where they lie. Throws Error, with the reason, unless `has_span`.
  template <Element T>
  SharedSpan<T> span() const {
    require_span(dtype_of<T>, !std::is_const_v<T>);
    auto* first = static_cast<T*>(const_cast<void*>(data()));
    return {{first, static_cast<std::size_t>(size())}, state_.shared()};
  }

  /// The address of the element at index zero. Throws Error unless the array is host-accessible,
  /// and, for `mutable_data`, writable.
  const void* data() const;
  void* mutable_data() const;   ///< As `data`, for writing.
  NativeMemory native() const;  ///< The memory as its driver knows it. The array still owns it.

 private:
  friend struct detail::Access;
  explicit Array(std::shared_ptr<const detail::ArrayState> state) : state_(std::move(state)) {}

  Array element(const Dims& index) const;
  void read_into(void* values, DType dtype, Mode mode) const;
  const char* span_obstacle(DType dtype, bool writable) const;
  void require_span(DType dtype, bool writable) const;

  detail::Handle<const detail::ArrayState> state_;
};

/// Nested brackets, then the dtype and the device. Past 1,000 elements, only the edges are shown.
CROSSCAST_API std::string to_string(const Array& array);
/// Prints what `to_string` gives.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, const Array& array);

}  // namespace crosscast
