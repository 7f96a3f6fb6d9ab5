#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include "crosscast/sdk/detail/float_environment.hpp"
#endif

namespace crosscast::cpu {

#ifdef __x86_64__
/// As the SDK's class of this name, for kernels that use no x87 instruction. <cfenv> would spend a
/// hundred cycles on saving that unit's state.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() : saved_(_mm_getcsr()) {
    if ((saved_ & ~flags) != defaults) _mm_setcsr(defaults);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  static constexpr unsigned flags = _MM_EXCEPT_MASK;
  static constexpr unsigned defaults = _MM_MASK_MASK;
  unsigned saved_;
};
#else
using sdk::detail::DefaultFloatEnvironment;
#endif

}  // namespace crosscast::cpu
