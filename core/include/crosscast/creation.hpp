/// @file
/// Ways to make an array. Those that take values keep the values' own dtype unless they are given
/// one, and throw ConversionError if the mode refuses a value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/detail/nested.hpp"
#include "crosscast/device.hpp"

namespace crosscast {

using OptionalDType = std::optional<DType>;  ///< Absent: the dtype that the values already have.

/// A contiguous array whose elements are not set. `container` is one of DeviceInfo::containers.
CROSSCAST_API Array empty(const Device& device, const Dims& shape, DType dtype,
                          std::string_view container = {});

/// The shape of `model`, with its dtype and on its device unless others are given.
inline Array empty_like(const Array& model, OptionalDType dtype = std::nullopt) {
  return empty(model.device(), model.shape(), dtype.value_or(model.dtype()));
}
inline Array empty_like(const Array& model, const Device& device,
                        OptionalDType dtype = std::nullopt) {
  return empty(device, model.shape(), dtype.value_or(model.dtype()));
}

/// A contiguous array with one value in every element.
CROSSCAST_API Array full(const Device& device, const Dims& shape, Scalar value,
                         OptionalDType dtype = std::nullopt, Mode mode = Mode::checked);

/// A contiguous array of zeros.
inline Array zeros(const Device& device, const Dims& shape, DType dtype) {
  return full(device, shape, 0, dtype);
}

/// As `full`, but it stores the value once, whatever the shape.
///
/// Filling all of it, or copying another constant over all of it, takes constant time. Any other
/// write, or asking for its memory, gives it ordinary storage, which all its views then see.
CROSSCAST_API Array constant(const Device& device, const Dims& shape, Scalar value,
                             OptionalDType dtype = std::nullopt, Mode mode = Mode::checked);

namespace detail {

/// Copies row-major host values into a new array.
CROSSCAST_API Array from_buffer(const Device& device, const void* values, DType values_dtype,
                                const Dims& shape, OptionalDType dtype, Mode mode);
/// The two forms of `copy_flat`, once the nesting is gone.
CROSSCAST_API std::int64_t write_buffer(const void* values, DType values_dtype, std::int64_t count,
                                        const Array& destination, std::int64_t start, Mode mode);
CROSSCAST_API std::int64_t write_arrays(std::span<const Array> sources, const Array& destination,
                                        std::int64_t start, Mode mode);
[[noreturn]] CROSSCAST_API void throw_ragged(std::size_t axis, std::int64_t first,
                                             std::int64_t other);
[[noreturn]] CROSSCAST_API void throw_missing_index(const Dims& index);
[[noreturn]] CROSSCAST_API void throw_extra_indices(const Dims& shape, std::int64_t given);

}  // namespace detail

/// From a value (rank 0), a sequence, or sequences of sequences, which must not be ragged.
template <detail::Nested Values>
Array from_values(const Device& device, const Values& values, OptionalDType dtype = std::nullopt,
                  Mode mode = Mode::checked) {
  constexpr std::int64_t unseen = -1;
  Dims shape;
  while (shape.size() != detail::Nesting<Values>::depth) shape.push_back(unseen);
  detail::LeafBuffer<detail::Leaf<Values>> leaves;
  detail::flatten(values, leaves, [&shape](std::size_t axis, std::int64_t length) {
    if (shape[axis] == unseen) shape[axis] = length;
    if (shape[axis] != length) detail::throw_ragged(axis, shape[axis], length);
  });
  for (std::int64_t& extent : shape) extent = extent == unseen ? 0 : extent;
  return detail::from_buffer(device, leaves.data(), dtype_of<detail::Leaf<Values>>, shape, dtype,
                             mode);
}

// Braced lists, which C++ cannot deduce by itself: from_values(device, {{1, 2}, {3, 4}}).
template <Element T>
Array from_values(const Device& device, std::initializer_list<T> values,
                  OptionalDType dtype = std::nullopt, Mode mode = Mode::checked) {
  return from_values<decltype(values)>(device, values, dtype, mode);
}
template <Element T>
Array from_values(const Device& device, std::initializer_list<std::initializer_list<T>> values,
                  OptionalDType dtype = std::nullopt, Mode mode = Mode::checked) {
  return from_values<decltype(values)>(device, values, dtype, mode);
}
template <Element T>
Array from_values(const Device& device,
                  std::initializer_list<std::initializer_list<std::initializer_list<T>>> values,
                  OptionalDType dtype = std::nullopt, Mode mode = Mode::checked) {
  return from_values<decltype(values)>(device, values, dtype, mode);
}

/// Calls `function` on the host for each index, in row-major order. It takes the index as Dims, or,
/// to get each element's row-major position instead, as one integer.
template <class Function>
Array from_function(const Device& device, const Dims& shape, Function&& function,
                    OptionalDType dtype = std::nullopt, Mode mode = Mode::checked) {
  constexpr bool takes_dims = std::is_invocable_v<Function&, const Dims&>;
  using Argument = std::conditional_t<takes_dims, const Dims&, std::int64_t>;
  using Value = std::remove_cvref_t<std::invoke_result_t<Function&, Argument>>;

  const std::int64_t count = element_count(shape);
  detail::LeafBuffer<Value> values(count);
  Dims index = count > 0 ? unravel(0, shape) : Dims{};
  for (std::int64_t position = 0; position < count; ++position) {
    if constexpr (takes_dims) {
      values[position] = function(static_cast<const Dims&>(index));
      for (std::size_t axis = shape.size(); axis-- > 0; index[axis] = 0) {
        if (++index[axis] < shape[axis]) break;
      }
    } else {
      values[position] = function(position);
    }
  }
  return detail::from_buffer(device, values.data(), dtype_of<Value>, shape, dtype, mode);
}

/// From a std::map or the like, whose keys are indices (Dims) or row-major positions (integers).
/// Throws Error if an element has no entry, or an entry has no element.
template <class Map>
Array from_map(const Device& device, const Dims& shape, const Map& values,
               OptionalDType dtype = std::nullopt, Mode mode = Mode::checked) {
  using Key = typename Map::key_type;
  const auto value_at =
      [&](std::conditional_t<std::is_integral_v<Key>, std::int64_t, const Dims&> key) ->
      typename Map::mapped_type {
        const auto found = values.find(static_cast<Key>(key));
        if (found == values.end()) detail::throw_missing_index(Dims{key});
        return found->second;
      };
  const auto given = static_cast<std::int64_t>(values.size());
  if (given > element_count(shape)) detail::throw_extra_indices(shape, given);
  return from_function(device, shape, value_at, dtype, mode);
}

/// Writes the leaves of nested sequences, which may be ragged, to consecutive row-major positions
/// of `destination` from `start` on. Returns the position after the last.
///
/// The leaves are elements or arrays. An array gives its elements in row-major order; it may have
/// any dtype, layout and device, and may overlap the destination. On an error nothing is written,
/// and a ConversionError's index counts from the first value that was given.
template <class Values>
  requires(detail::Nested<Values> || std::is_same_v<detail::Leaf<Values>, Array>)
std::int64_t copy_flat(const Values& values, const Array& destination, std::int64_t start = 0,
                       Mode mode = Mode::checked) {
  using Leaf = detail::Leaf<Values>;
  detail::LeafBuffer<Leaf> leaves;
  detail::flatten(values, leaves, [](std::size_t, std::int64_t) {});
  if constexpr (std::is_same_v<Leaf, Array>) {
    return detail::write_arrays(leaves, destination, start, mode);
  } else {
    return detail::write_buffer(leaves.data(), dtype_of<Leaf>, std::ssize(leaves), destination,
                                start, mode);
  }
}

/// A braced list: copy_flat({weights, biases}, packed).
inline std::int64_t copy_flat(std::initializer_list<Array> arrays, const Array& destination,
                              std::int64_t start = 0, Mode mode = Mode::checked) {
  return detail::write_arrays(arrays, destination, start, mode);
}

}  // namespace crosscast
