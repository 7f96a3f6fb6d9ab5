#include "crosscast/detail/c_api/errors.hpp"

#include <exception>
#include <new>
#include <string>

namespace crosscast::c_api {
namespace {

/// It is made when the library is loaded, and releasing it does nothing, so it is there to give
/// when no other error can be made.
crosscast_error* const out_of_memory = [] {
  auto handle = make_handle<crosscast_error>([] {
    return Failure{CROSSCAST_OUT_OF_MEMORY,
                   "the process is out of memory; release some handles, or ask for less"};
  });
  find_header(handle.get())->destroy = [](Header* /*self*/) {};
  return handle.release();
}();

crosscast_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return CROSSCAST_INVALID_ARGUMENT;
    case ErrorCode::out_of_bounds:
      return CROSSCAST_OUT_OF_BOUNDS;
    case ErrorCode::does_not_fit:
      return CROSSCAST_DOES_NOT_FIT;
    case ErrorCode::no_route:
      return CROSSCAST_NO_ROUTE;
    case ErrorCode::config:
      return CROSSCAST_CONFIG_ERROR;
    case ErrorCode::unavailable:
      return CROSSCAST_UNAVAILABLE;
    case ErrorCode::out_of_memory:
      return CROSSCAST_OUT_OF_MEMORY;
    case ErrorCode::device_lost:
      return CROSSCAST_DEVICE_LOST;
    case ErrorCode::compile:
      return CROSSCAST_COMPILE_ERROR;
    case ErrorCode::io:
    case ErrorCode::file_format:
      return CROSSCAST_FILE_ERROR;
    case ErrorCode::backend:
    case ErrorCode::cancelled:
      break;
  }
  return CROSSCAST_FAILED;
}

/// Throws std::bad_alloc if that is the exception, or if there is no memory to describe it.
Failure describe_exception(const std::string& function) {
  try {
    throw;
  } catch (const BadArgument& error) {
    return {CROSSCAST_INVALID_ARGUMENT, function + ": " + error.what()};
  } catch (const ConversionError& error) {
    return {CROSSCAST_DOES_NOT_FIT, error.what(), error};
  } catch (const Error& error) {
    return {status_of(error.code()), error.what()};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {CROSSCAST_FAILED, function + ": " + error.what()};
  } catch (...) {
    return {CROSSCAST_FAILED, function + ": a callback or a plugin threw an exception"};
  }
}

}  // namespace

crosscast_status report_exception(const char* function, crosscast_error** error) noexcept {
  try {
    Failure failure = describe_exception(function);
    const crosscast_status status = failure.status;
    if (error != nullptr) {
      *error = make_handle<crosscast_error>([&] { return std::move(failure); }).release();
    }
    return status;
  } catch (...) {
    if (error != nullptr) *error = out_of_memory;
    return CROSSCAST_OUT_OF_MEMORY;
  }
}

}  // namespace crosscast::c_api

using namespace crosscast;
using namespace crosscast::c_api;

crosscast_status crosscast_error_get_info(crosscast_error* failure, crosscast_error_info* info,
                                          crosscast_error** error) {
  return guard(error, [&] {
    const auto& [status, message, misfit] = value_of(failure, "failure");
    crosscast_error_info known{.message = message.c_str(), .status = status};
    if (misfit) {
      known.rank = static_cast<std::int32_t>(misfit->index().size());
      known.index = misfit->index().data();
      known.value = misfit->value().as<double>(Mode::unchecked);
      known.value_bits = misfit->value().bits();
      known.imaginary_part = misfit->imaginary().as<double>();
      known.source_dtype = misfit->source_dtype().id();
      known.destination_dtype = misfit->destination_dtype().id();
    }
    write_info(info, known);
  });
}
