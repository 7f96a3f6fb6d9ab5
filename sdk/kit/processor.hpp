#pragma once

namespace crosscast::kit {

/// Whether this processor writes memory faster past its caches than through them. On the Skylake
/// family of Xeons, a core writes a third less that way.
inline bool is_streaming_faster() {
#ifdef __x86_64__
  return !(__builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
           __builtin_cpu_is("cooperlake"));
#else
  return true;
#endif
}

}  // namespace crosscast::kit
