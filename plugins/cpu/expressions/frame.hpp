#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "buffer.hpp"
#include "crosscast/sdk/detail/first_failure.hpp"
#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {

/// The first cast or subscript that fails at an index, and its argument's value.
struct FailedCast {
  xc_misfit misfit;
  std::int64_t node;
};
using FirstFailedCast = sdk::detail::FirstFailure<FailedCast>;

/// Tells the host, and gives the status for it.
xc_status conclude(const xc_graph& graph, const FirstFailedCast& failure);

/// Runs every block.
xc_status evaluate(const BlockedProgram& blocked);

/// One thread's registers for a program, and the interpreter that works on them. Requires the
/// default floating-point environment.
class Frame {
 public:
  Frame(const BlockedProgram& blocked, FirstFailedCast& failure);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  /// Runs the steps that do not vary. It is needed again only if a scalar or an operand has
  /// changed.
  void compute_constants();
  /// Returns false if a cast fails in this block or at a smaller index, which is then reported.
  bool run(const Block& block);
  /// The values of one of Program::results, for the block that has just run.
  const std::byte* result(std::size_t number = 0) const {
    return values_[blocked_.program.results[number]];
  }

 private:
  /// Where one of BlockedProgram::prefetched is being read ahead.
  struct PrefetchCursor {
    std::int64_t distance;
    std::int64_t lines;  ///< For each group of steps.
    const std::byte* next = nullptr;
  };

  void look_ahead();
  bool run_group(const StepGroup& group, const Block& block);
  bool execute(std::size_t number, Block block);
  bool compute(std::size_t number, std::int64_t first, std::int64_t count);
  void store(const Step& step, Placement place, const Block& block) const;
  void find_failure(const Block& block);

  const BlockedProgram& blocked_;
  FirstFailedCast& failure_;
  InterruptPoll poll_;
  Converter bytes_;
  Buffer scratch_;
  std::vector<std::byte*> values_;  ///< For each step, and then for each step's current turn.
  /// The values that lie in an operand's memory, and those operands.
  std::vector<std::pair<std::byte**, const xc_operand*>> found_in_place_;
  std::vector<void*> arguments_;
  std::vector<PrefetchCursor> cursors_;
  bool constants_fit_ = true;
};

}  // namespace crosscast::cpu
