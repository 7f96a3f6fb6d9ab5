#include "deferred_signals.hpp"

#include <atomic>
#include <cstddef>

namespace crosscast::cli {
namespace {

// A handler can reach nothing but a global.
std::atomic<int> pending_signal = 0;
static_assert(decltype(pending_signal)::is_always_lock_free);

}  // namespace

DeferredSignals::DeferredSignals() {
  struct sigaction defer{};
  defer.sa_handler = [](int signal) { pending_signal = signal; };
  defer.sa_flags = SA_RESTART | SA_RESETHAND;
  for (std::size_t k = 0; k < signals.size(); ++k) {
    ::sigaction(signals[k], nullptr, &previous_[k]);
    // What the parent chose to ignore, as nohup does, stays ignored.
    if (previous_[k].sa_handler != SIG_IGN) ::sigaction(signals[k], &defer, nullptr);
  }
}

DeferredSignals::~DeferredSignals() {
  for (std::size_t k = 0; k < signals.size(); ++k) ::sigaction(signals[k], &previous_[k], nullptr);
  if (is_pending()) std::raise(pending_signal.exchange(0));
}

bool DeferredSignals::is_pending() const { return pending_signal != 0; }

}  // namespace crosscast::cli
