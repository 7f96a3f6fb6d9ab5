#pragma once

#include <clocale>

namespace crosscast::cuda {

/// Undoes, when it goes, what NVRTC 12.0 to 12.5 do as they compile: they move the calling thread
/// to the C locale, and the whole process to that locale's format for numbers.
class LocaleGuard {
 public:
  LocaleGuard();
  LocaleGuard(const LocaleGuard&) = delete;
  LocaleGuard& operator=(const LocaleGuard&) = delete;
  ~LocaleGuard();

 private:
  locale_t thread_locale_;
};

}  // namespace crosscast::cuda
