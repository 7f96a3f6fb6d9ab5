#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "crosscast/dims.hpp"
#include "crosscast/dtype.hpp"

namespace crosscast::formats {

/// A type that files can hold. There is one object for each, so compare their addresses.
struct ElementType {
  /// NumPy's kind for bytes with no stated meaning, which is how it saves types that it lacks.
  static constexpr char npy_raw = 'V';
  static constexpr char npy_none = '\0';

  std::string_view name;
  int bits;
  std::string_view safetensors_name;  ///< Empty if that format has no such type.
  char npy_kind;
  std::optional<DType> dtype = std::nullopt;  ///< Absent if no array can hold it.

  /// In bytes. Zero for the types that are packed several to a byte.
  constexpr int size() const { return bits / 8; }
  /// The bytes of so many elements, which must fill whole ones.
  constexpr std::int64_t size_of(std::int64_t count) const {
    return count / 8 * bits + count % 8 * bits / 8;
  }
  constexpr bool is_packed() const { return bits < 8; }
  constexpr bool is_complex() const { return npy_kind == 'c'; }
  constexpr bool is_long_double() const { return npy_kind == 'f' && !dtype; }
  constexpr bool is_from_plugin() const { return dtype && !dtype->is_builtin(); }
  constexpr bool is_convertible() const { return dtype || is_long_double(); }
  /// Whether a tensor of this type is converted without being named. The other floats are mostly
  /// the codes and the scales of a quantised tensor, which a plain cast would spoil.
  constexpr bool is_ordinary_float() const {
    return dtype && sdk::detail::is_basic(dtype->id()) && sdk::format_of(dtype->id()).is_float();
  }
};

/// A plugin's dtype is raw bytes to .npy, and unknown to safetensors. Throws Error for a short
/// vector.
const ElementType& element_type_of(DType dtype);
/// The same values as a format stores them, if it can: safetensors packs what .npy gives a byte
/// each.
const ElementType& as_stored_in(const ElementType& type, bool is_npy);

/// Null if there is no such type. Raw bytes are none.
const ElementType* find_npy_type(char kind, int size);
const ElementType* find_safetensors_type(std::string_view name);
const ElementType* find_type_named(std::string_view name);

/// The size of a tensor, unless it overflows. Requires extents that are not negative.
std::optional<std::int64_t> size_in_bits(const ElementType& type, const Dims& shape);

}  // namespace crosscast::formats
