// From the driver's results to the ABI's statuses.
#pragma once

#include <string_view>

#include "driver_api.hpp"

namespace crosscast::cuda {

/// Unless the result is success, throws the sdk::Failure that it stands for.
void check(const DriverApi& api, CUresult result, std::string_view function);

/// Calls one of the driver's functions, and checks its result.
template <class Signature, class... Arguments>
void call(const DriverApi& api, Function<Signature> DriverApi::* function, Arguments... arguments) {
  check(api, (api.*function)(arguments...), (api.*function).name());
}

}  // namespace crosscast::cuda
