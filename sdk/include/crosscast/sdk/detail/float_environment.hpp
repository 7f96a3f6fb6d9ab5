#pragma once

#include <cfenv>

namespace crosscast::sdk::detail {

/// For one scope on one thread: round to nearest, keep subnormals, trap on nothing. Afterwards the
/// caller's settings and exception flags are as they were.
///
/// Each of the kit's calls into a driver is inside one. A driver for the CPU runs its compiler, and
/// even kernels, on the caller's thread, and the threads that it starts inherit the settings.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

}  // namespace crosscast::sdk::detail
