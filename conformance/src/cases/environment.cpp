// "environment/...": the caller's floating-point environment neither matters nor changes.

#include <cfenv>
#include <cstdint>
#include <exception>
#include <ios>
#include <string>
#include <vector>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

#include "cases/groups.hpp"
#include "crosscast/error.hpp"
#include "elements.hpp"
#include "trial.hpp"

namespace crosscast::conformance {
namespace {

// Standard C++ cannot reach the bits that flush subnormals.
#if defined(__SSE__)
constexpr std::uint64_t flush_bits = 0x8040;  // MXCSR: flush-to-zero and denormals-are-zero.
std::uint64_t control_register() { return _mm_getcsr(); }
void set_control_register(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
constexpr std::uint64_t flush_bits = 1U << 24;  // FPCR.FZ
std::uint64_t control_register() {
  std::uint64_t bits = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void set_control_register(std::uint64_t bits) { __asm__ volatile("msr fpcr, %0" : : "r"(bits)); }
#else
constexpr std::uint64_t flush_bits = 0;
std::uint64_t control_register() { return 0; }
void set_control_register(std::uint64_t /*bits*/) {}
#endif

struct Environment {
  const char* description;
  int rounding;
  bool flushes;
  int raised_flags;
};

constexpr Environment environments[] = {
    {"rounding to nearest", FE_TONEAREST, false, 0},
    {"rounding upward", FE_UPWARD, false, FE_DIVBYZERO},
    {"rounding downward, with subnormals flushed", FE_DOWNWARD, true, FE_ALL_EXCEPT},
    {"rounding toward zero, with subnormals flushed", FE_TOWARDZERO, true, 0},
};

/// Puts the thread in an environment until the end of the scope.
class EnvironmentScope {
 public:
  explicit EnvironmentScope(const Environment& environment) {
    std::feholdexcept(&saved_);
    std::fesetround(environment.rounding);
    std::feraiseexcept(environment.raised_flags);
    const std::uint64_t others = control_register() & ~flush_bits;
    set_control_register(environment.flushes ? others | flush_bits : others);
  }
  EnvironmentScope(const EnvironmentScope&) = delete;
  EnvironmentScope& operator=(const EnvironmentScope&) = delete;
  ~EnvironmentScope() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

struct Snapshot {
  int rounding = std::fegetround();
  int flags = std::fetestexcept(FE_ALL_EXCEPT);
  std::uint64_t control = control_register();

  friend bool operator==(const Snapshot&, const Snapshot&) = default;
};

std::string describe(const Snapshot& state) {
  return text(std::hex, std::showbase, "(rounding ", state.rounding, ", flags ", state.flags,
              ", control register ", state.control, ")");
}

void copy_in(const Environment& environment, const Array& source, const Array& destination,
             const CopyOptions& options) {
  const EnvironmentScope scope(environment);
  const Snapshot before;
  std::exception_ptr misfit;
  try {
    copy(source, destination, options);
  } catch (const ConversionError&) {
    misfit = std::current_exception();
  }
  if (const Snapshot after; after != before) {
    fail("the floating-point environment went from ", describe(before), " to ", describe(after));
  }
  if (misfit) std::rethrow_exception(misfit);
}

void check_in_each_environment(Context& context, const Cast& cast, std::int64_t length,
                               const Contents& contents) {
  Trial trial = make_trial(cast, dense(length), dense(length));
  for (const Environment& environment : environments) {
    trial.action = [&environment](const auto&... arguments) { copy_in(environment, arguments...); };
    try {
      check(context, trial, contents);
    } catch (const Failure& failure) {
      fail(failure.what(), "; with the caller ", environment.description);
    }
  }
}

void check_cast(Context& context, const Cast& cast) {
  const Samples samples = context.samples.all(cast);
  std::vector<Sample> fitting;
  std::vector<Sample> misfits;
  for (const Bits source : boundary_elements(cast.from, cast.to)) {
    const Sample sample = make_sample(cast, source);
    (sample.result ? fitting : misfits).push_back(sample);
  }
  for (int left = context.effort(500, 500, 50'000); left > 0; --left) {
    fitting.push_back(context.random.pick(samples.fitting));
  }
  check_in_each_environment(context, cast, std::ssize(fitting), Contents::in_order(fitting));

  // The first is the smallest: a subnormal, if there is one, which flushing would let through.
  if (misfits.empty()) return;
  for (const Sample& misfit : {misfits.front(), context.random.pick(misfits)}) {
    check_in_each_environment(context, cast, 67, Contents(filler_for(cast)).put(21, misfit));
  }
}

/// Worker threads have environments of their own, and may inherit the caller's.
void check_threads(Context& context) {
  const Cast cast{float64, float32};
  const Samples samples = context.samples.all(cast);
  check_in_each_environment(context, cast, 1 << 20,
                            Contents::scattered(samples.fitting, context.random));
}

}  // namespace

void add_environment_cases(Cases& cases, Depth depth) {
  const auto is_float = [](DType dtype) { return dtype.kind() == DTypeKind::floating_point; };
  for (const Cast& cast : value_casts(depth)) {
    if (!is_float(cast.from) && !is_float(cast.to)) continue;
    const bool is_basic = std::max(cast.from.id(), cast.to.id()) <= builtin_dtypes.size();
    if (!is_basic && depth == Depth::standard && cast.mode != Mode::exact) continue;
    cases.push_back(
        {"environment/" + cast.name(), [cast](Context& context) { check_cast(context, cast); }});
  }
  cases.push_back({"environment/threads", check_threads});
}

}  // namespace crosscast::conformance
