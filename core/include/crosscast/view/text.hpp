/// @file
/// Descriptions for people. These are the only parts of the typed views that kernels cannot call.
#pragma once

#include <ostream>
#include <string>
#include <type_traits>

#include "crosscast/element.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/view/dense_view.hpp"
#include "crosscast/view/detail/failure.hpp"
#include "crosscast/view/detail/per_axis.hpp"
#include "crosscast/view/strided_view.hpp"

namespace crosscast {

namespace detail::typed {

template <class T>
std::string element_name() {
  const char* qualifier = std::is_const_v<T> ? "const " : "";
  if constexpr (Element<T>) {
    return std::string(qualifier).append(sdk::format_of(dtype_of<T>.id()).name);
  } else {
    return join(qualifier, sizeof(T), "-byte elements");
  }
}

}  // namespace detail::typed

/// A Shape, Strides or Indices as "[2, 3]".
template <template <int, class> class Kind, int Rank, class Value>
std::string to_string(const detail::typed::PerAxis<Kind, Rank, Value>& values) {
  return detail::typed::spell(values);
}

/// "View of float32, shape [2, 3], 64-bit indices". No element is read, so the memory may be
/// another device's.
template <class T, int Rank, class Index>
std::string to_string(const View<T, Rank, Index>& view) {
  using namespace detail::typed;
  return join("View of ", element_name<T>(), ", shape ", view.shape(), ", ", bit_count<Index>,
              "-bit indices");
}

/// "StridedView of const int8, shape [3, 2], strides [1, 3], 32-bit indices, 64-bit strides"
template <class T, int Rank, class Index, class Stride>
std::string to_string(const StridedView<T, Rank, Index, Stride>& view) {
  using namespace detail::typed;
  return join("StridedView of ", element_name<T>(), ", shape ", view.shape(), ", strides ",
              view.strides(), ", ", bit_count<Index>, "-bit indices, ", bit_count<Stride>,
              "-bit strides");
}

/// Prints what `to_string` gives.
template <template <int, class> class Kind, int Rank, class Value>
std::ostream& operator<<(std::ostream& out,
                         const detail::typed::PerAxis<Kind, Rank, Value>& values) {
  return out << to_string(values);
}

template <detail::typed::AnyView V>
std::ostream& operator<<(std::ostream& out, const V& view) {
  return out << to_string(view);
}

}  // namespace crosscast
