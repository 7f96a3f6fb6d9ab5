#include "locale_guard.hpp"

#include <mutex>
#include <string>

namespace crosscast::cuda {
namespace {

/// Of guards that overlap, only the first sees the program's own setting, and only the last can put
/// it back for good.
struct ProcessLocale {
  std::mutex mutex;
  int guards = 0;
  std::string numeric;
};

/// It is never destroyed, since a thread may be compiling while the process exits.
ProcessLocale& process_locale() {
  static auto* const instance = new ProcessLocale;
  return *instance;
}

}  // namespace

LocaleGuard::LocaleGuard() : thread_locale_(::uselocale(nullptr)) {
  ProcessLocale& process = process_locale();
  const std::scoped_lock lock(process.mutex);
  if (process.guards == 0) process.numeric = std::setlocale(LC_NUMERIC, nullptr);
  ++process.guards;
}

LocaleGuard::~LocaleGuard() {
  ::uselocale(thread_locale_);
  ProcessLocale& process = process_locale();
  const std::scoped_lock lock(process.mutex);
  if (--process.guards > 0) return;
  // Setting a locale can disturb other threads, so it is done only where NVRTC has just done it.
  const bool was_reset = std::string_view(std::setlocale(LC_NUMERIC, nullptr)) == "C";
  if (was_reset && process.numeric != "C") std::setlocale(LC_NUMERIC, process.numeric.c_str());
}

}  // namespace crosscast::cuda
