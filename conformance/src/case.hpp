// What a case is, and what it has to work with.
#pragma once

#include <cstdint>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "crosscast/conformance/depth.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/device.hpp"
#include "crosscast/runtime.hpp"
#include "random.hpp"
#include "samples.hpp"

namespace crosscast::conformance {

/// The state of one run of one case.
struct Context {
  Device device;
  Depth depth;
  Random random;
  SampleCache& samples;
  std::string backend;  ///< The one under test, which may have no device.
  bool reached_backend;
  bool was_staged = false;

  /// Chooses a number by the depth.
  int effort(int quick, int standard, int thorough) const {
    if (depth == Depth::quick) return quick;
    return depth == Depth::standard ? standard : thorough;
  }

  /// Counts a copy's route toward the outcome.
  void note_route(const Array& source, const Array& destination, const CopyOptions& options = {},
                  const Rounding& rounding = {}) {
    const Plan plan(source, destination, options, rounding);
    if (plan.is_staged()) was_staged = true;
    if (reached_backend) return;
    // Each step starts with the name of the backend that takes it.
    for (const std::string& step : plan.steps()) {
      if (step.starts_with(backend + ' ')) reached_backend = true;
    }
  }

  /// A copy that is under test, unlike one that sets a case up or reads its results.
  void copy(const Array& source, const Array& destination, const CopyOptions& options = {}) {
    note_route(source, destination, options);
    const StagingWatch watch(*this);
    crosscast::copy(source, destination, options);
  }

  /// Notes whether any work in its scope was staged, as a direct route is when its entry declines.
  class StagingWatch {
   public:
    explicit StagingWatch(Context& context) : context_(context), before_(staged_routes()) {}
    StagingWatch(const StagingWatch&) = delete;
    StagingWatch& operator=(const StagingWatch&) = delete;
    ~StagingWatch() { context_.was_staged |= staged_routes() != before_; }

   private:
    std::int64_t staged_routes() const {
      return context_.device.runtime().counters().staged_routes;
    }

    Context& context_;
    std::int64_t before_;
  };
};

/// It passes by returning.
struct Case {
  std::string name;
  std::function<void(Context&)> run;
};

using Cases = std::vector<Case>;

/// The device broke a rule.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The device cannot run the case, and breaks no rule by that.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Failure(text(parts...));
}

}  // namespace crosscast::conformance
