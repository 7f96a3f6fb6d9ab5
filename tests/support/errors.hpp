// One-line checks of what an expression throws.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "crosscast/error.hpp"
#include "support/catch.hpp"

namespace crosscast::testing {

/// Empty if `action` throws an Error with that code, and with `part` in its message. Otherwise it
/// says what happened instead.
template <class Action>
std::string unless_error(ErrorCode code, std::string_view part, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.code() == code && message.find(part) != std::string::npos) return "";
    return "code " + std::to_string(static_cast<int>(error.code())) + ": " + message;
  }
  return "nothing was thrown";
}

/// The ConversionError that `action` must throw.
template <class Action>
ConversionError misfit_of(const Action& action) {
  try {
    action();
  } catch (const ConversionError& error) {
    return error;
  }
  throw std::logic_error("every value fitted");
}

}  // namespace crosscast::testing

/// CHECK_ERROR(out_of_bounds, "has no axis 2", array.index(2, 0));
#define CHECK_ERROR(code, part, ...)                                                    \
  do {                                                                                  \
    const std::string instead = crosscast::testing::unless_error(                       \
        crosscast::ErrorCode::code, part, [&] { static_cast<void>(__VA_ARGS__); });     \
    if (instead.empty()) {                                                              \
      SUCCEED();                                                                        \
    } else {                                                                            \
      FAIL_CHECK("expected " #code " with \"" << (part) << "\", but got: " << instead); \
    }                                                                                   \
  } while (false)
