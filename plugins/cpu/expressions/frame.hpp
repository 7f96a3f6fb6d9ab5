#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "buffer.hpp"
#include "expressions/pass.hpp"

namespace crosscast::cpu {

/// One thread's registers for a pass, and the interpreter that works on them. Requires the default
/// floating-point environment.
class Frame {
 public:
  explicit Frame(Pass& pass);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  /// Returns false if a cast fails in this block or at a smaller index, and then the pass knows.
  bool run(const Tile& block);
  /// A step's values for the block that has just run.
  const std::byte* values(std::size_t step) const { return values_[step]; }

 private:
  /// Where one of Pass::prefetched is being read ahead.
  struct Lookout {
    std::int64_t distance;
    std::int64_t lines;  ///< For each step.
    const std::byte* next = nullptr;
  };

  void look_ahead();
  bool execute(std::size_t number, const Tile& block);
  void store(const Step& step, Place place, const Tile& block) const;
  void find_failure(const Tile& block);

  Pass& pass_;
  Converter bytes_;
  Buffer scratch_;
  std::vector<std::byte*> values_;     ///< For each step.
  std::vector<std::size_t> repeated_;  ///< The steps that each block runs.
  /// The loads that take no work, since a block is read where it lies: their values, and operands.
  std::vector<std::pair<std::byte**, const xc_operand*>> found_in_place_;
  std::vector<void*> arguments_;
  std::vector<Lookout> lookouts_;
  bool constants_fit_ = true;
};

}  // namespace crosscast::cpu
