#include "crosscast/error.hpp"

namespace crosscast {
namespace {

std::string describe(const ConversionError::Details& details) {
  std::string text(details.source_dtype.name());
  text += details.index.empty() ? " value " : " element " + to_string(details.index) + " = ";
  text += to_string(details.value);
  const bool exact = details.mode == Mode::exact;
  text += exact ? " has no exact equal in " : " does not fit ";
  text += details.destination_dtype.name();
  if (const std::string range = details.destination_dtype.range(); !range.empty()) {
    text += " (" + range + ")";
  }
  return text + (exact ? "; use a wider dtype, or a mode that rounds"
                       : "; use a wider dtype, or the mode saturate");
}

}  // namespace

Error::Error(ErrorCode code, const std::string& message)
    : std::runtime_error(message), code_(code) {}

ConversionError::ConversionError(const Details& details)
    : ConversionError(details, describe(details)) {}

ConversionError::ConversionError(const Details& details, const std::string& message)
    : Error(ErrorCode::does_not_fit, message), details_(std::make_shared<Details>(details)) {}

}  // namespace crosscast
