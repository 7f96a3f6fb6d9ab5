#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <tuple>

#include "crosscast/abi.h"
#include "crosscast/detail/export.hpp"
#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast {

/// What a dtype's values are.
enum class DTypeKind : xc_dtype_kind {
  other = XC_KIND_OTHER,
  boolean = XC_KIND_BOOL,
  signed_integer = XC_KIND_INT,
  unsigned_integer = XC_KIND_UINT,
  floating_point = XC_KIND_FLOAT,
  complex = XC_KIND_COMPLEX
};

/// The type of an array's elements: one of the constants below, or a plugin's (Runtime::dtype).
class CROSSCAST_API DType {
 public:
  /// From the number that the plugin ABI uses. Store names, not numbers.
  constexpr explicit DType(xc_dtype id) : id_(id) {}
  /// The number that the plugin ABI uses.
  constexpr xc_dtype id() const { return id_; }
  /// False for a short vector and for a plugin's dtype.
  constexpr bool is_builtin() const { return sdk::is_builtin(id_); }

  std::string_view name() const;  ///< Such as "float32", "uint8x4" or "acme.fixed16".
  DTypeKind kind() const;         ///< What its values are.
  int bits() const;               ///< Fewer than 8 still take a whole byte of an array; see `pack`.
  int alignment() const;          ///< In bytes.
  int lanes() const;              ///< More than 1 only for a short vector.
  /// The dtype of a short vector's lanes. Any other dtype is its own.
  DType lane_dtype() const;
  /// Bytes in one element.
  constexpr std::int64_t size() const {
    return is_builtin() ? sdk::format_of(id_).size() : bits() / 8;
  }
  /// The built-in dtype that holds every value of this one: itself, if it is built in.
  DType carrier() const;
  /// Its finite values, for people: "±65504", "0 to 255".
  std::string range() const;

  /// Whether they are the same dtype.
  friend constexpr bool operator==(DType, DType) = default;

 private:
  xc_dtype id_;
};

inline constexpr DType bool_{XC_BOOL};                       ///< One byte. Any but zero is true.
inline constexpr DType int8{XC_INT8};                        ///< From -128 to 127.
inline constexpr DType int16{XC_INT16};                      ///< From -32768 to 32767.
inline constexpr DType int32{XC_INT32};                      ///< From -2^31 to 2^31 - 1.
inline constexpr DType int64{XC_INT64};                      ///< From -2^63 to 2^63 - 1.
inline constexpr DType uint8{XC_UINT8};                      ///< From 0 to 255.
inline constexpr DType uint16{XC_UINT16};                    ///< From 0 to 65535.
inline constexpr DType uint32{XC_UINT32};                    ///< From 0 to 2^32 - 1.
inline constexpr DType uint64{XC_UINT64};                    ///< From 0 to 2^64 - 1.
inline constexpr DType float16{XC_FLOAT16};                  ///< IEEE 754's binary16.
inline constexpr DType bfloat16{XC_BFLOAT16};                ///< The upper half of a float32.
inline constexpr DType float32{XC_FLOAT32};                  ///< IEEE 754's binary32.
inline constexpr DType float64{XC_FLOAT64};                  ///< IEEE 754's binary64.
inline constexpr DType float8_e4m3fn{XC_FLOAT8_E4M3FN};      ///< ±448, with no infinity.
inline constexpr DType float8_e5m2{XC_FLOAT8_E5M2};          ///< The upper half of a float16.
inline constexpr DType int4{XC_INT4};                        ///< From -8 to 7.
inline constexpr DType uint4{XC_UINT4};                      ///< From 0 to 15.
inline constexpr DType int2{XC_INT2};                        ///< From -2 to 1.
inline constexpr DType uint2{XC_UINT2};                      ///< From 0 to 3.
inline constexpr DType float8_e4m3fnuz{XC_FLOAT8_E4M3FNUZ};  ///< ±240, with no infinity or -0.
inline constexpr DType float8_e5m2fnuz{XC_FLOAT8_E5M2FNUZ};  ///< ±57344, with no infinity or -0.
inline constexpr DType float6_e2m3fn{XC_FLOAT6_E2M3FN};      ///< ±7.5, with no infinity or NaN.
inline constexpr DType float6_e3m2fn{XC_FLOAT6_E3M2FN};      ///< ±28, with no infinity or NaN.
inline constexpr DType float4_e2m1fn{XC_FLOAT4_E2M1FN};      ///< ±6, with no infinity or NaN.
inline constexpr DType float8_e8m0fnu{XC_FLOAT8_E8M0FNU};    ///< Powers of two, and NaN.
inline constexpr DType complex64{XC_COMPLEX64};              ///< Two float32.
inline constexpr DType complex128{XC_COMPLEX128};            ///< Two float64.

namespace detail {
inline constexpr auto dtypes_of = [](const auto&... row) { return std::array{DType(row.id)...}; };
}  // namespace detail

/// Every built-in dtype. Later releases may add to it.
inline constexpr auto all_dtypes = std::apply(detail::dtypes_of, sdk::all_formats);
/// The first fifteen, up to float8_e5m2. This list never grows.
inline constexpr auto builtin_dtypes = std::apply(detail::dtypes_of, sdk::formats);

/// A short vector of 2, 3, 4, 8 or 16 lanes of one of `builtin_dtypes`, named like "float32x4". One
/// lane gives the dtype itself. Throws Error for anything else. See Array::as_vectors.
CROSSCAST_API DType vector_dtype(DType lane_dtype, int lanes);

/// Takes a built-in dtype's name or alias ("bf16", "half", "F8_E4M3", "X_INT") in any letter case.
/// Throws Error, with the nearest name, for anything else.
CROSSCAST_API DType parse_dtype(std::string_view name);
/// Prints its name.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, DType dtype);

}  // namespace crosscast
