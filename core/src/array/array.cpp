// An array's properties, its elements and its memory.
#include "crosscast/array.hpp"

#include <algorithm>

#include "array/array_state.hpp"
#include "array/assignment.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "values/complex.hpp"

namespace crosscast {
namespace {

using detail::ArrayState;

/// A view of rank zero.
ArrayState element_at(const ArrayState& array, const Dims& index) {
  if (index.size() != array.shape.size()) {
    throw Error(ErrorCode::out_of_bounds,
                "the index " + to_string(index) +
                    " does not have one position for each axis of shape " + to_string(array.shape));
  }
  std::int64_t offset = array.offset;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    offset += detail::resolve_position(index[axis], array.shape, axis) * array.strides[axis];
  }
  return ArrayState({array.storage, array.dtype, {}, {}, offset, array.writable});
}

}  // namespace

bool detail::is_dense_and_aligned(const ArrayState& array) {
  // A constant array gets aligned memory, and asking about that should not allocate it.
  const std::byte* host = array.storage->is_constant() ? nullptr : array.storage->host_address();
  return array.contiguous &&
         (reinterpret_cast<std::uintptr_t>(host) + array.offset) % array.dtype.alignment() == 0;
}

detail::ElementBytes detail::read_first(const ArrayState& array) {
  if (const auto value = array.storage->constant_value()) return {array.dtype, value->bytes};
  ElementBytes element{array.dtype};
  RoutedCopy(array.runtime(), array.endpoint(), element.endpoint(), one_element(), Mode::unchecked)
      .run(array.memory(), element.memory());
  return element;
}

DType Array::dtype() const { return state_->dtype; }
const Dims& Array::shape() const { return state_->shape; }
std::int64_t Array::size() const { return state_->size; }
std::int64_t Array::size_bytes() const { return state_->size_bytes; }
const Dims& Array::byte_strides() const { return state_->strides; }
Device Array::device() const { return detail::Access::make<Device>(state_->storage->device()); }
const std::string& Array::container() const {
  return state_->storage->memory_space().container->name;
}
bool Array::is_contiguous() const { return state_->contiguous; }
bool Array::is_writable() const { return state_->writable; }
bool Array::is_constant() const { return state_->storage->is_constant(); }

bool Array::is_host_accessible() const {
  return state_->storage->memory_space().container->host_view() != nullptr;
}

Dims Array::strides() const {
  Dims strides = byte_strides();
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (strides[axis] % dtype().size() != 0 && shape()[axis] > 1) {
      throw Error(ErrorCode::invalid_argument, "the byte strides " + to_string(byte_strides()) +
                                                   " are not whole " + std::string(dtype().name()) +
                                                   " elements; use byte_strides()");
    }
    strides[axis] /= dtype().size();
  }
  return strides;
}

Scalar Array::get(const Dims& index) const {
  if (state_->has_lanes) {
    throw Error(ErrorCode::invalid_argument, "an element of " + std::string(dtype().name()) +
                                                 " is not one value; get it from as_lanes()");
  }
  if (detail::is_complex(dtype())) {
    throw Error(ErrorCode::invalid_argument,
                "an element of " + std::string(dtype().name()) +
                    " is not one value; get it from real() and imag()");
  }
  return detail::read_first(element_at(*state_, index)).to_scalar(state_->runtime());
}

Array Array::element(const Dims& index) const {
  return detail::make_array(element_at(*state_, index));
}

void Array::set(const Dims& index, Scalar value, Mode mode) const {
  element(index).fill(value, mode);
}

void Array::fill(Scalar value, Mode mode) const {
  detail::fill(detail::state_of(as_lanes()), detail::ElementBytes::of(value), mode);
}

Array Array::to(const Device& device, DType dtype, Mode mode) const {
  Array result = empty(device, shape(), dtype);
  copy(*this, result, {.mode = mode});
  return result;
}

Array Array::to(const Device& device, DType dtype, const Rounding& rounding, Mode mode) const {
  Array result = empty(device, shape(), dtype);
  copy_rounded(*this, result, rounding, {.mode = mode});
  return result;
}

void Array::read_into(void* values, DType dtype, Mode mode) const {
  copy(*this, device().runtime().wrap_bytes(values, dtype, shape()), {.mode = mode});
}

const char* Array::span_obstacle(DType dtype, bool writable) const {
  if (dtype != this->dtype()) return "its dtype differs";
  if (!is_host_accessible()) return "the host cannot address its memory";
  if (!is_contiguous()) return "it is not contiguous";
  if (writable && !is_writable()) return "it is read-only";
  return is_dense_and_aligned(*state_) ? nullptr : "its memory is misaligned";
}

void Array::require_span(DType dtype, bool writable) const {
  if (const char* obstacle = span_obstacle(dtype, writable)) {
    throw Error(ErrorCode::invalid_argument,
                "cannot show a " + std::string(this->dtype().name()) + " array as a span of " +
                    std::string(dtype.name()) + ": " + obstacle + "; to_vector makes a copy");
  }
}

const void* Array::data() const {
  if (!is_host_accessible()) {
    throw Error(ErrorCode::invalid_argument, "the host cannot address an array on " +
                                                 device().name() + "; copy it to the cpu first");
  }
  return state_->storage->host_address() + state_->offset;
}

void* Array::mutable_data() const {
  detail::require_writable(*state_);
  return const_cast<void*>(data());
}

NativeMemory Array::native() const {
  detail::Storage& storage = *state_->storage;
  return {storage.memory().handle, state_->offset, storage.memory_space().container->addressed};
}

}  // namespace crosscast
