#pragma once

#include <initializer_list>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/kit/driver.hpp"
#include "kit/text.hpp"

namespace crosscast::kit {

/// In bytes, of a built-in dtype or a short vector.
int size_of(xc_dtype dtype);

/// Puts together the source of one program that computes. What a user wrote comes last, so that
/// its macros reach none of the kit's text.
class Source {
 public:
  /// Fails with XC_DECLINED if the dialect has no prelude for computing.
  explicit Source(const Target& target);

  /// The type of a variable that holds a dtype. A bool is a uchar, a short vector is a struct with
  /// the array `xc_lanes`, and a float that the device cannot compute with is its bits.
  std::string type(xc_dtype dtype);
  std::string bits_of(xc_dtype dtype, const std::string& value) const;
  std::string from_bits(xc_dtype dtype, const std::string& bits);

  /// An expression for one of the table's operators.
  std::string apply_operator(std::string_view name, xc_dtype element,
                             std::span<const std::string> arguments);
  /// An expression that calls a user function, with values as `type` has them, and pointers as
  /// pointers to uchar.
  std::string call(const xc_function& function, std::span<const std::string> arguments);
  /// Defines XcValue, and the function xc_combine of two.
  void define_combiner(xc_dtype dtype, xc_combiner combiner, const xc_function* function);

  /// Fails with XC_DECLINED unless the device has arithmetic for the dtype.
  void require_arithmetic(xc_dtype dtype) const;

  Text declarations;  ///< What the kit's text needs.
  Text definitions;   ///< What needs the kit's text.

  /// The program, around some files of kernels/. It is complete after Dialect::compute_prelude.
  std::string joined(std::initializer_list<std::string_view> files) const;

 private:
  bool is_real(xc_dtype dtype) const;
  void write_adapter(const xc_function& function);

  const Target& target_;
  std::set<xc_dtype> vectors_;
  std::set<std::string_view> symbols_;
  std::vector<std::string_view> pieces_;
  Text prototypes_;
  Text adapters_;
};

/// "name(a, b)"
std::string call_text(std::string_view name, std::span<const std::string> arguments);

}  // namespace crosscast::kit
