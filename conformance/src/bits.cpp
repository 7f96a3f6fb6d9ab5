#include "bits.hpp"

#include <iomanip>
#include <sstream>

#include "crosscast/scalar.hpp"

namespace crosscast::conformance {

std::string describe_bits(DType dtype, Bits bits) {
  std::ostringstream out;
  const bool is_number = dtype.is_builtin() && dtype.kind() != DTypeKind::complex;
  if (is_number) out << Scalar::from_bits(dtype, low_word(bits)) << " (";
  out << "0x" << std::hex << std::setfill('0');
  if (const std::uint64_t high_word = low_word(bits >> 64); high_word != 0) {
    out << high_word << std::setw(16);
  }
  out << low_word(bits) << (is_number ? ")" : "");
  return out.str();
}

}  // namespace crosscast::conformance
