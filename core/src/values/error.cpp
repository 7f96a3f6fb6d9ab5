#include "crosscast/error.hpp"

#include <cmath>

#include "crosscast/sdk/detail/float_environment.hpp"
#include "values/complex.hpp"
#include "values/dtype_catalog.hpp"

namespace crosscast {
namespace {

/// Details cannot grow, since programs make them.
struct AllDetails : ConversionError::Details {
  Scalar imaginary;
};

const char* roomier_dtype(const ConversionError::Details& details) {
  const sdk::detail::DefaultFloatEnvironment environment;  // Comparing may raise a flag.
  const auto value = details.value.as<double>();
  if (detail::is_integer(details.destination_dtype) && !std::isfinite(value))
    return "a float dtype";
  const bool lacks_sign = details.destination_dtype.kind() == DTypeKind::unsigned_integer;
  return lacks_sign && value < 0 ? "a signed dtype" : "a wider dtype";
}

std::string describe(const ConversionError::Details& details, Scalar imaginary) {
  const DType to = details.destination_dtype;
  std::string text(details.source_dtype.name());
  text += details.index.empty() ? " value " : " element " + to_string(details.index) + " = ";
  text += detail::is_complex(details.source_dtype) ? detail::complex_text(details.value, imaginary)
                                                   : to_string(details.value);
  if (imaginary.as<bool>() && !detail::is_complex(to)) {
    return text + " has an imaginary part, which " + std::string(to.name()) +
           " lacks; convert the real part, or use the mode saturate";
  }
  const bool exact = details.mode == Mode::exact;
  text += exact ? " has no exact equal in " : " does not fit ";
  text += to.name();
  if (const std::string range = to.range(); !range.empty()) {
    text += " (" + range + ")";
  }
  return text + "; use " + roomier_dtype(details) +
         (exact ? ", or a mode that rounds" : ", or the mode saturate");
}

}  // namespace

Error::Error(ErrorCode code, const std::string& message)
    : std::runtime_error(message), code_(code) {}

ConversionError::ConversionError(const Details& details) : ConversionError(details, Scalar(0)) {}

ConversionError::ConversionError(const Details& details, const std::string& message)
    : ConversionError(details, Scalar(0), message) {}

ConversionError::ConversionError(const Details& details, Scalar imaginary,
                                 const std::string& message)
    : Error(ErrorCode::does_not_fit, message.empty() ? describe(details, imaginary) : message),
      details_(std::make_shared<AllDetails>(AllDetails{details, imaginary})) {}

Scalar ConversionError::imaginary() const noexcept {
  return static_cast<const AllDetails&>(*details_).imaginary;
}

}  // namespace crosscast
