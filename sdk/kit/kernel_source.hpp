// Which kernels there are, and their source.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "crosscast/abi.h"
#include "crosscast/kit/target.hpp"

namespace crosscast::kit {

/// The axes that fit in the 1,024 bytes of parameters that every OpenCL device takes. Each has at
/// least two elements, so more would need an array of 2^40.
inline constexpr int max_axes = 39;

/// A stochastic kernel takes two layouts, so it has room for fewer.
inline constexpr int max_stochastic_axes = 16;

/// The longest axis that a transposed kernel's tile covers exactly.
inline constexpr int longest_exact_side = 16;

/// Everything that the source of one program depends on, besides the target.
struct KernelKey {
  /// Each is a file in kernels/. The last holds the kernel "search", and the others "copy".
  enum class Kind { dense, strided, transposed, stochastic, misfit };

  Kind kind;
  xc_dtype from = XC_UINT8;
  xc_dtype to = XC_UINT8;
  xc_mode mode = XC_MODE_UNCHECKED;
  xc_rounding rounding = XC_ROUNDING_DEFAULT;
  int lanes = 1;            ///< The elements that one load or store moves.
  bool broadcasts = false;  ///< Whether the source has one element for a whole pack.
  bool wide = false;        ///< Whether positions and offsets need 64 bits.

  bool streams = false;  ///< Whether the output should bypass a CPU's caches.

  int axes =
      0;  ///< The room for axes in the parameters, from `axis_room`. A dense kernel has none.
  /// A transposed kernel's tile is square, unless one of these gives its shorter side.
  int few_columns = 0;
  int few_rows = 0;

  friend auto operator<=>(const KernelKey&, const KernelKey&) = default;
};

/// How a kernel divides its work.
struct KernelShape {
  int group_size;
  int steps;    ///< The packs that one work item moves.
  int columns;  ///< Of a transposed kernel's tile.
  int rows;
};

/// What the kernels call the unsigned integer of a dtype's size, or their struct of 16 bytes.
std::string unsigned_name(xc_dtype dtype);

/// Whether a conversion is one that xc_convert can do, without xc_convert_any.
bool is_plain(xc_dtype from, xc_dtype to, std::int64_t rounding);

/// The most lanes that a kind of kernel takes: as many as give the wider side 128-bit accesses.
int most_lanes(const Target& target, KernelKey::Kind kind, xc_dtype from, xc_dtype to);
/// A GPU's kernel has code for each axis that it has room for, so there are three sizes.
int axis_room(const Target& target, int rank);
/// The groups that keep all of a GPU busy, at so many for each of its compute units.
std::int64_t groups_to_fill(const Target& target, int per_compute_unit);
/// A power of two, at which work items that take so much local memory each stay within 16 KiB.
int group_size_for(const Target& target, int local_bytes = 1);
KernelShape shape_of(const Target& target, const KernelKey& key);

/// The prelude and the scalar rules, which end in xc_convert_any.
std::string scalar_source(const Target& target);
std::string kernel_source(const Target& target, const KernelKey& key);
/// All that the compiler needs for a program from expressions/.
std::string computing_source(const Target& target, std::string_view program);

/// "dense float32 to float16, checked, 4 lanes"
std::string to_string(const KernelKey& key);

}  // namespace crosscast::kit
