#include "grid.hpp"

#include <cuda.h>
#include <ucontext.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

#include "allocation.hpp"
#include "pages.hpp"
#include "refusal.hpp"

namespace fake_cuda {
namespace {

constexpr unsigned warp_size = 32;

std::uint64_t volume(Triple size) { return std::uint64_t{size.x} * size.y * size.z; }

Triple unravel(std::uint64_t number, Triple size) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

/// A GPU neither sees nor changes the caller's rounding mode and flags.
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
  std::fenv_t saved_{};
};

class SignalHandler {
 public:
  SignalHandler(int signal, void (*handler)(int, siginfo_t*, void*)) : signal_(signal) {
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(signal_, &action, &saved_);
  }
  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;
  ~SignalHandler() { ::sigaction(signal_, &saved_, nullptr); }

 private:
  int signal_;
  struct sigaction saved_{};
};

struct Fiber {
  GuardedPages stack{64 << 10};
  ucontext_t context{};
};

/// One fiber runs thread after thread. A thread that meets a barrier keeps its fiber, and the next
/// thread starts on another, so a kernel without barriers pays for no switches. A warp runs as far
/// as it can before the next one starts, which shows a missing barrier between them.
class GridRunner {
 public:
  GridRunner(const KernelEntry& kernel, Triple grid_size, Triple block_size, void* const* arguments)
      : kernel_(kernel), state_(*kernel.state), arguments_(arguments) {
    state_ = {.block_size = block_size,
              .grid_size = grid_size,
              .barrier = wait_at_barrier,
              .ballot = take_ballot};
    running = this;
  }
  GridRunner(const GridRunner&) = delete;
  GridRunner& operator=(const GridRunner&) = delete;
  ~GridRunner() { running = nullptr; }

  void run() {
    for (std::uint64_t block = volume(state_.grid_size); block-- > 0;) {
      state_.block = unravel(block, state_.grid_size);
      std::memset(kernel_.shared_begin, noise, kernel_.shared_end - kernel_.shared_begin);
      run_block();
    }
  }

 private:
  void run_block() {
    // They are kept, since mapping a stack costs more than most kernels do.
    static std::deque<Fiber> fibers;
    unstarted_ = volume(state_.block_size);
    for (std::size_t used = 0; unstarted_ > 0; ++used) {
      Fiber& fiber = used < fibers.size() ? fibers[used] : fibers.emplace_back();
      prepare(fiber);
      advance(fiber);
    }
    // Every thread has now ended or reached the barrier, and the same holds after each round.
    while (!waiting_.empty()) {
      for (Fiber* fiber : std::exchange(waiting_, {})) advance(*fiber);
    }
    require(voters_.empty(), CUDA_ERROR_LAUNCH_FAILED, "a part of a warp waits for the rest");
  }

  /// Resumes a thread, and then its warp for as long as all of that meets at a ballot.
  void advance(Fiber& fiber) {
    resume(fiber);
    while (voters_.size() == warp_size) {
      ballot_ = std::exchange(votes_, 0);
      for (Fiber* voter : std::exchange(voters_, {})) resume(*voter);
    }
  }

  void prepare(Fiber& fiber) {
    ::getcontext(&fiber.context);
    fiber.context.uc_stack.ss_sp = fiber.stack.bytes().data();
    fiber.context.uc_stack.ss_size = fiber.stack.bytes().size();
    fiber.context.uc_link = &scheduler_;
    ::makecontext(&fiber.context, run_threads, 0);
  }

  void resume(Fiber& fiber) {
    current_ = &fiber;
    ::swapcontext(&scheduler_, &fiber.context);
    require(signal_ != SIGSEGV, CUDA_ERROR_ILLEGAL_ADDRESS, "a kernel left its memory");
    require(signal_ == 0, CUDA_ERROR_MISALIGNED_ADDRESS, "a kernel made a misaligned access");
  }

  static void run_threads() {
    GridRunner& self = *running;
    while (self.unstarted_ > 0) {
      self.state_.thread = unravel(--self.unstarted_, self.state_.block_size);
      self.kernel_.run(self.arguments_);
    }
  }

  void wait_in(std::vector<Fiber*>& line) {
    const Triple thread = state_.thread;
    line.push_back(current_);
    ::swapcontext(&current_->context, &scheduler_);
    state_.thread = thread;
  }

  static void wait_at_barrier() { running->wait_in(running->waiting_); }

  static unsigned take_ballot(bool vote) {
    GridRunner& self = *running;
    if (vote) self.votes_ |= 1U << self.state_.thread.x % warp_size;
    self.wait_in(self.voters_);
    return self.ballot_;
  }

  static void abandon(int signal, siginfo_t* details, void* /*context*/) {
    if (running == nullptr) {  // Another thread has crashed, and will again on return.
      std::signal(signal, SIG_DFL);
      return;
    }
    // Clang does not check a struct's copy, whose aligned instruction then faults on no page.
    running->signal_ = details->si_code == SI_KERNEL ? SIGILL : signal;
    ::setcontext(&running->scheduler_);
  }

  /// Fibers, barriers and signal handlers take no argument.
  static inline thread_local GridRunner* running = nullptr;

  const KernelEntry& kernel_;
  ThreadState& state_;
  void* const* arguments_;

  const DefaultFloatEnvironment environment_;
  /// The alignment check traps, which is SIGILL on some processors and SIGTRAP on others.
  const std::array<SignalHandler, 3> handlers_{
      {{SIGSEGV, abandon}, {SIGILL, abandon}, {SIGTRAP, abandon}}};
  volatile std::sig_atomic_t signal_ = 0;

  ucontext_t scheduler_{};
  Fiber* current_ = nullptr;
  std::uint64_t unstarted_ = 0;
  std::vector<Fiber*> waiting_;  ///< At the block's barrier.
  std::vector<Fiber*> voters_;   ///< At their warp's ballot.
  unsigned votes_ = 0;           ///< Of the voters so far.
  unsigned ballot_ = 0;          ///< The result of the last whole one.
};

}  // namespace

void run_grid(const KernelEntry& kernel, Triple grid_size, Triple block_size,
              void* const* arguments) {
  GridRunner(kernel, grid_size, block_size, arguments).run();
}

}  // namespace fake_cuda
