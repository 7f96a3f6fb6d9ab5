// From C arguments other than handles to checked C++ values. Each function throws BadArgument.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "crosscast/c_api.h"
#include "crosscast/copy.hpp"
#include "crosscast/dims.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/error.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/sdk/detail/text.hpp"

namespace crosscast::c_api {

/// A parameter as c_api.h calls it, or one item of a list.
struct ArgumentName {
  ArgumentName(const char* whole) : parameter(whole) {}
  ArgumentName(std::string_view list, std::int32_t number = -1) : parameter(list), item(number) {}

  std::string_view parameter;
  std::int32_t item = -1;
};

/// A breach of the C API's own rules. The caller sees it after the name of the function.
class CROSSCAST_API BadArgument : public Error {
 public:
  BadArgument(const ArgumentName& name, const std::string& problem);
};

template <class T>
void require_pointer(T* pointer, const ArgumentName& name) {
  if (pointer == nullptr) throw BadArgument(name, "is null, and this function needs it");
}

/// A list may be null only if it is empty.
template <class T>
void require_list(std::int64_t count, T* items, std::string_view name) {
  if (count < 0) throw BadArgument(name, "cannot have a length of " + std::to_string(count));
  if (count > 0) require_pointer(items, name);
}

/// No flag but the known ones may be set.
CROSSCAST_API void require_flags(std::uint64_t flags, std::uint64_t known);

/// Where an output goes.
template <class T>
T& place_of(T* pointer, const ArgumentName& name) {
  require_pointer(pointer, name);
  return *pointer;
}

CROSSCAST_API std::string_view text_of(const char* text, const ArgumentName& name);
using sdk::detail::text_or_empty;

Dims dims_of(std::int32_t rank, const std::int64_t* values, std::string_view name,
             std::string_view length_name = "rank");
DType dtype_numbered(xc_dtype dtype);
/// Nothing for zero.
CROSSCAST_API std::optional<DType> optional_dtype_numbered(xc_dtype dtype);
CROSSCAST_API Mode mode_numbered(std::uint64_t mode);
Rounding rounding_numbered(std::uint64_t rounding, std::uint64_t seed);
CopyOptions copy_options_of(const crosscast_copy_options* options);

/// The size that a struct starts with, which may be that of an older or a newer header.
CROSSCAST_API std::size_t struct_size_of(const void* fields, const ArgumentName& name);

/// Copies what the caller's struct has of the `known_size` bytes that this library knows. Any
/// further bytes must be zero.
CROSSCAST_API void read_options(const void* given, void* known, std::size_t known_size);

/// With zero for each field that the caller's struct lacks.
template <class Options>
Options options_of(const Options* given) {
  Options known{};
  if (given != nullptr) read_options(given, &known, sizeof known);
  return known;
}

/// Sets the fields that the caller's struct has room for, and leaves its size.
template <class Info>
void write_info(Info* given, Info known) {
  known.struct_size = struct_size_of(given, "info");
  std::memcpy(given, &known, std::min(known.struct_size, sizeof known));
}

/// From the options of a copy or of a cast.
template <class Options>
Rounding rounding_of(const Options* options) {
  const Options given = options_of(options);
  return rounding_numbered(given.rounding, given.seed);
}

}  // namespace crosscast::c_api
