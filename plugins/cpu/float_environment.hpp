#pragma once

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace crosscast::cpu {

/// For one scope on one thread: round to nearest, keep subnormals, trap on nothing. Afterwards the
/// caller's settings and exception flags are as they were.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

#ifdef __x86_64__
  // The kernels use no x87 instruction, and <cfenv> would spend a hundred cycles saving its state.
  DefaultFloatEnvironment() : saved_(_mm_getcsr()) {
    if ((saved_ & ~flags) != defaults) _mm_setcsr(defaults);
  }
  ~DefaultFloatEnvironment() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  static constexpr unsigned flags = _MM_EXCEPT_MASK;
  static constexpr unsigned defaults = _MM_MASK_MASK;
  unsigned saved_;
#else
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace crosscast::cpu
