// Checks for cases that spell out their inputs and results. Each throws Failure.
#pragma once

#include <cstdint>
#include <string_view>

#include "case.hpp"
#include "crosscast/array.hpp"
#include "crosscast/dims.hpp"
#include "crosscast/error.hpp"

namespace crosscast::conformance {

inline void expect(bool holds, std::string_view rule) {
  if (!holds) fail("expected that ", rule);
}

/// The elements of an array of int32, in row-major order.
inline void expect_values(const Array& array, const Dims& expected) {
  const Dims actual = array.to_vector<std::int32_t>();
  if (actual != expected) fail("the array holds ", actual, ", not ", expected);
}

/// `action` must refuse the element at `index`, whose value is `value`, for the dtype `to`.
template <class Action>
void expect_misfit(const Dims& index, double value, DType to, const Action& action) {
  try {
    action();
  } catch (const ConversionError& error) {
    if (error.index() == index && error.value().as<double>() == value &&
        error.destination_dtype() == to)
      return;
    fail("expected the misfit ", value, " at ", index, " for ", to, ", not: ", error.what());
  }
  fail("the value ", value, " at ", index, " was not refused");
}

template <class Action>
void expect_error(ErrorCode code, std::string_view request, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == code) return;
    if (error.code() == ErrorCode::no_route) throw;
    fail(request, " gave the wrong kind of error: ", error.what());
  }
  fail(request, " gave no error");
}

}  // namespace crosscast::conformance
