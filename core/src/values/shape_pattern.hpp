// The shapes that a named kernel's signature allows. See xc_kernel_parameter.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/dims.hpp"

namespace crosscast::detail {

/// Lower-case letters, digits and "_", with no digit first.
bool is_snake_case(std::string_view text);

/// What the arrays of one call have shown a signature's names to stand for.
struct AxisBindings {
  std::map<std::string_view, std::int64_t> extents;
  std::optional<Dims> leading;  ///< For "...".
};

class ShapePattern {
 public:
  /// Takes "[rows, 3]", "[..., n]" or "[]". Gives nothing for malformed text.
  static std::optional<ShapePattern> parse(std::string_view text);

  /// Whether the shape suits the pattern, and agrees with `bindings`. If so, it adds to them.
  bool match(const Dims& shape, AxisBindings& bindings) const;

  /// The N of a pattern like "[count, N]". Zero for any other.
  std::int64_t row_length() const {
    const bool is_such = !has_leading_axes_ && axes_.size() == 2 && !axes_[0].name.empty();
    return is_such ? axes_[1].extent : 0;
  }

  /// With what is bound filled in: "[2, 3, n]".
  std::string describe(const AxisBindings& bindings = {}) const;

 private:
  struct Axis {
    std::string name;  ///< Empty for a fixed extent.
    std::int64_t extent = 0;
  };

  bool has_leading_axes_ = false;
  std::vector<Axis> axes_;
};

}  // namespace crosscast::detail
