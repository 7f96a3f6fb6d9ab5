// The boundary at which exceptions become codes. Every C function's body runs inside it.
#pragma once

#include <utility>

#include "crosscast/c_api.h"
#include "crosscast/detail/c_api/arguments.hpp"
#include "crosscast/detail/c_api/handles.hpp"

namespace crosscast::c_api {

/// Gives the code of the exception that is being handled, and describes it if `error` is not null.
CROSSCAST_API crosscast_status report_exception(const char* function,
                                                crosscast_error** error) noexcept;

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

/// A place for one of several results, and its name.
struct ArrayResult {
  crosscast_array** place;
  const char* name;
};

/// The same for a function whose results are the two arrays that `make` gives.
template <class Make>
crosscast_status produce_both(ArrayResult first, ArrayResult second, crosscast_error** error,
                              const Make& make,
                              const char* function = __builtin_FUNCTION()) noexcept {
  clear(first.place);
  clear(second.place);
  const auto body = [&] {
    require_pointer(first.place, first.name);
    require_pointer(second.place, second.name);
    const std::pair<Array, Array> arrays = make();
    auto handle = make_handle<crosscast_array>([&] { return arrays.first; });
    *second.place = make_handle<crosscast_array>([&] { return arrays.second; }).release();
    *first.place = handle.release();
  };
  return guard(error, body, function);
}

}  // namespace crosscast::c_api
