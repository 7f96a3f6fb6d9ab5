// The boundary at which exceptions become codes. Every C function's body runs inside it.
#pragma once

#include "c_api/arguments.hpp"
#include "c_api/handles.hpp"
#include "crosscast/c_api.h"

namespace crosscast::c_api {

/// Gives the code of the exception that is being handled, and describes it if `error` is not null.
crosscast_status report_exception(const char* function, crosscast_error** error) noexcept;

/// Empties an output, for a call that may yet fail.
template <class T>
void clear(T** output) noexcept {
  if (output != nullptr) *output = nullptr;
}

template <class Body>
crosscast_status guard(crosscast_error** error, const Body& body,
                       const char* function = __builtin_FUNCTION()) noexcept {
  clear(error);
  try {
    body();
    return CROSSCAST_OK;
  } catch (...) {
    return report_exception(function, error);
  }
}

/// The same for a function whose result is a handle to what `make` gives. The result is written
/// last, because its place may be in a list of arguments.
template <class Opaque, class Make>
crosscast_status produce(Opaque** result, crosscast_error** error, const Make& make,
                         const char* function = __builtin_FUNCTION()) noexcept {
  const auto body = [&] {
    require_pointer(result, "result");
    *result = make_handle<Opaque>(make).release();
  };
  const crosscast_status status = guard(error, body, function);
  if (status != CROSSCAST_OK) clear(result);
  return status;
}

}  // namespace crosscast::c_api
