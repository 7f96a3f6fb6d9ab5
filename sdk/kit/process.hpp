// A driver's threads and contexts do not survive fork, and a child that calls into it can hang.
#pragma once

#include <unistd.h>

#include <memory>

#include "crosscast/sdk/detail/float_environment.hpp"
#include "crosscast/sdk/plugin.hpp"

namespace crosscast::kit {

/// The first call marks this process as the driver's.
inline bool is_child_of_driver_process() {
  static const pid_t owner = ::getpid();
  return ::getpid() != owner;
}

inline void refuse_forked_child() {
  if (is_child_of_driver_process()) {
    throw sdk::Failure(XC_UNAVAILABLE,
                       "this process was forked after the driver had started, and cannot use it; "
                       "fork earlier, or start a new program");
  }
}

/// Destroys an object that holds a driver's handles, except in a child, which must abandon it.
struct DeleteUnlessForked {
  template <class Object>
  void operator()(Object* object) const {
    const sdk::detail::DefaultFloatEnvironment environment;
    if (!is_child_of_driver_process()) delete object;
  }
};

template <class Object>
using Owned = std::unique_ptr<Object, DeleteUnlessForked>;

}  // namespace crosscast::kit
