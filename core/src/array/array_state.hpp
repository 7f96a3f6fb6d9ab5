#pragma once

#include <memory>

#include "array/storage.hpp"
#include "crosscast/array.hpp"
#include "runtime/access.hpp"
#include "values/shape.hpp"

namespace crosscast::detail {

/// Which bytes of a storage an array shows, and as what.
struct ArrayView {
  std::shared_ptr<Storage> storage;
  DType dtype;
  Dims shape;
  Dims strides;             ///< In bytes.
  std::int64_t offset = 0;  ///< Bytes from the storage's start to the element at index zero.
  bool writable = true;
};

/// What an Array is a handle to: a view, and the facts about it that every copy asks for.
struct ArrayState : ArrayView {
  /// Throws Error if the shape is invalid, or too large to count in bytes.
  explicit ArrayState(ArrayView view)
      : ArrayView(std::move(view)),
        size(element_count(shape)),
        size_bytes(multiply(size, dtype.size(), shape)),
        reach(byte_range(shape, strides, dtype.size())),
        contiguous(is_contiguous(shape, strides, dtype.size())),
        has_lanes(dtype.lanes() > 1) {}

  RuntimeState& runtime() const { return storage->device()->runtime(); }
  Endpoint endpoint() const { return {storage->memory_space(), dtype}; }
  /// Its origin is the element at index zero. Gives constant storage memory first.
  Memory memory() const { return storage->memory().from(offset); }
  /// Whether it is contiguous host memory of a built-in dtype, for which there are short ways.
  bool is_plain() const {
    return contiguous && dtype.is_builtin() && !storage->is_constant() &&
           storage->memory_space().container->id == XC_CONTAINER_HOST;
  }
  /// For a view that does not overlap itself.
  bool covers_storage() const { return size_bytes == storage->size(); }

  std::int64_t size;
  std::int64_t size_bytes;
  ByteRange reach;
  bool contiguous;
  bool has_lanes;  ///< An array of short vectors is never constant.
};

inline const ArrayState& state_of(const Array& array) { return *Access::state(array); }

inline Array make_array(ArrayView view) {
  return Access::make<Array>(std::make_shared<const ArrayState>(std::move(view)));
}

/// Only foreign host memory can be misaligned.
bool is_dense_and_aligned(const ArrayState& array);

/// The element at index zero.
ElementBytes read_first(const ArrayState& array);

}  // namespace crosscast::detail
