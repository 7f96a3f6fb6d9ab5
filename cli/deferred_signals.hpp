#pragma once

#include <array>
#include <csignal>

namespace crosscast::cli {

/// Holds back Ctrl-C, SIGTERM and SIGHUP until the end of the scope, so that work can stop and
/// clean up first. The process then dies of the signal, as a shell expects, and at once of a second
/// one. Only one may exist at a time.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  bool is_pending() const;

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};

  std::array<struct sigaction, signals.size()> previous_{};
};

}  // namespace crosscast::cli
