#include "crosscast/detail/c_api/arguments.hpp"

#include <span>

namespace crosscast::c_api {
namespace {

/// No struct will grow past this, so a larger size is one that was never set.
constexpr std::size_t max_struct_size = 1024;

std::string to_string(const ArgumentName& name) {
  const std::string parameter(name.parameter);
  return name.item < 0 ? parameter : parameter + "[" + std::to_string(name.item) + "]";
}

}  // namespace

BadArgument::BadArgument(const ArgumentName& name, const std::string& problem)
    : Error(ErrorCode::invalid_argument, to_string(name) + " " + problem) {}

void require_flags(std::uint64_t flags, std::uint64_t known) {
  if ((flags & ~known) == 0) return;
  throw BadArgument("options.flags", "has the unknown flags " + std::to_string(flags & ~known) +
                                         "; clear them, or use a newer library");
}

std::string_view text_of(const char* text, const ArgumentName& name) {
  require_pointer(text, name);
  return text;
}

Dims dims_of(std::int32_t rank, const std::int64_t* values, std::string_view name,
             std::string_view length_name) {
  if (rank < 0 || rank > max_rank) {
    throw BadArgument(length_name, "is " + std::to_string(rank) + ", but an array has from 0 to " +
                                       std::to_string(max_rank) + " axes");
  }
  require_list(rank, values, name);
  return std::span(values, rank);
}

DType dtype_numbered(xc_dtype dtype) {
  try {
    DType(dtype).bits();
  } catch (const Error&) {
    throw BadArgument("dtype", "is " + std::to_string(dtype) +
                                   ", which is no dtype's number; pass a constant such as "
                                   "XC_FLOAT32, or what crosscast_dtype_find gives");
  }
  return DType(dtype);
}

std::optional<DType> optional_dtype_numbered(xc_dtype dtype) {
  if (dtype == 0) return std::nullopt;
  return dtype_numbered(dtype);
}

Mode mode_numbered(std::uint64_t mode) {
  for (const Mode known : all_modes) {
    if (static_cast<xc_mode>(known) == mode) return known;
  }
  throw BadArgument("options.mode", "is " + std::to_string(mode) +
                                        "; pass XC_MODE_CHECKED, _EXACT, _SATURATE or _UNCHECKED");
}

Rounding rounding_numbered(std::uint64_t rounding, std::uint64_t seed) {
  for (const Rounding& known : {Rounding(), Rounding::nearest, Rounding::toward_zero, Rounding::up,
                                Rounding::down, Rounding::stochastic(seed)}) {
    if (known.id() == rounding) return known;
  }
  throw BadArgument(
      "options.rounding",
      "is " + std::to_string(rounding) + "; pass a constant such as XC_ROUNDING_NEAREST, or zero");
}

CopyOptions copy_options_of(const crosscast_copy_options* options) {
  const crosscast_copy_options given = options_of(options);
  require_flags(given.flags, CROSSCAST_COPY_ALL_OR_NOTHING | CROSSCAST_COPY_NO_STAGING);
  return {.mode = mode_numbered(given.mode),
          .all_or_nothing = (given.flags & CROSSCAST_COPY_ALL_OR_NOTHING) != 0,
          .allow_staging = (given.flags & CROSSCAST_COPY_NO_STAGING) == 0};
}

std::size_t struct_size_of(const void* fields, const ArgumentName& name) {
  require_pointer(fields, name);
  std::size_t size = 0;
  std::memcpy(&size, fields, sizeof size);
  const bool is_plausible = size > 0 && size <= max_struct_size && size % alignof(std::size_t) == 0;
  if (is_plausible) return size;
  throw BadArgument(name, "has a struct_size of " + std::to_string(size) + "; set it with sizeof");
}

void read_options(const void* given, void* known, std::size_t known_size) {
  const std::span bytes(static_cast<const char*>(given), struct_size_of(given, "options"));
  const std::size_t shared = std::min(bytes.size(), known_size);
  if (std::ranges::any_of(bytes.subspan(shared), [](char byte) { return byte != 0; })) {
    throw BadArgument("options", "sets a field past the " + std::to_string(known_size) +
                                     " bytes that this library knows; leave it zero, or use a "
                                     "newer library");
  }
  std::memcpy(known, given, shared);
}

}  // namespace crosscast::c_api
