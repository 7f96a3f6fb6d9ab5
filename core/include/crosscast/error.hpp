#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "crosscast/detail/export.hpp"
#include "crosscast/dims.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/scalar.hpp"

namespace crosscast {

/// What went wrong, for programs. Later releases may add values.
enum class ErrorCode {
  invalid_argument,  ///< A shape, name, view or option that makes no sense.
  out_of_bounds,     ///< An index, axis or range outside the array.
  does_not_fit,      ///< See ConversionError.
  no_route,          ///< No backend can make the copy.
  config,            ///< A config that cannot be read or understood.
  unavailable,       ///< A backend or device that is absent, or failed to start.
  out_of_memory,
  device_lost,
  compile,      ///< A device kernel did not compile.
  backend,      ///< Any other failure inside a plugin or its driver.
  io,           ///< The operating system refused to read or write a file.
  file_format,  ///< A file that breaks its format's rules.
  cancelled     ///< A callback asked to stop.
};

/// The base of every exception that the library throws, std::bad_alloc aside. The typed views,
/// which need no library, throw standard ones.
class CROSSCAST_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message);  ///< The message is what `what()` gives.
  /// The kind of failure.
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

/// A value that the destination dtype cannot hold in the requested mode.
class CROSSCAST_API ConversionError : public Error {
 public:
  /// Which value failed, and on its way to what.
  struct Details {
    Dims index;  ///< The first failing element in row-major order. Empty for a lone value.
    Scalar
        value;  ///< For a plugin's dtype, this is in its carrier. Of a complex one, the real part.
    DType source_dtype;       ///< What it was converted from.
    DType destination_dtype;  ///< What could not hold it.
    Mode mode;                ///< The mode that refused it.
  };

  explicit ConversionError(const Details& details);
  /// For a caller that can say more: which file, which tensor, which flag would help.
  ConversionError(const Details& details, const std::string& message);
  /// For a complex value. Without a message, it makes the usual one.
  ConversionError(const Details& details, Scalar imaginary, const std::string& message = {});

  /// The first failing element in row-major order. Empty for a lone value.
  const Dims& index() const noexcept { return details_->index; }
  /// That element, as Details::value describes it.
  Scalar value() const noexcept { return details_->value; }
  /// The rest of a complex value. Zero for any other.
  Scalar imaginary() const noexcept;
  /// What it was converted from.
  DType source_dtype() const noexcept { return details_->source_dtype; }
  /// What could not hold it.
  DType destination_dtype() const noexcept { return details_->destination_dtype; }
  /// The mode that refused it.
  Mode mode() const noexcept { return details_->mode; }

 private:
  std::shared_ptr<const Details> details_;  // Shared, so that copying the exception cannot throw.
};

}  // namespace crosscast
