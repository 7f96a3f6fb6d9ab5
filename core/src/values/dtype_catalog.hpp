// The descriptions behind DType's numbers.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/dtype.hpp"

namespace crosscast::detail {

inline constexpr std::array vector_lane_counts{2, 3, 4, 8, 16};

/// Whether it is one of `builtin_dtypes`, which every plugin has heard of.
constexpr bool is_basic(DType dtype) { return sdk::detail::is_basic(dtype.id()); }

inline bool is_float(DType dtype) { return dtype.kind() == DTypeKind::floating_point; }
inline bool is_integer(DType dtype) {
  return dtype.kind() == DTypeKind::signed_integer || dtype.kind() == DTypeKind::unsigned_integer;
}

struct DTypeDescription {
  std::string name;
  std::string range;
  DTypeKind kind;
  int bits;
  int alignment;
  int lanes;
  DType carrier;

  friend bool operator==(const DTypeDescription&, const DTypeDescription&) = default;
};

/// Gives a plugin's dtype its number, the same one for the same description. Like the plugin's
/// library, it stays for the life of the process, so a DType never dangles.
DType intern_dtype(const DTypeDescription& description);

/// Looks up the name or alias of a built-in dtype, or of a short vector of one.
std::optional<DType> find_builtin_dtype(std::string_view name);
std::vector<std::string> builtin_dtype_names();

}  // namespace crosscast::detail
