#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "algorithms/running_sum.hpp"
#include "crosscast/abi_expressions.h"
#include "elements.hpp"
#include "functions/paced_loop.hpp"
#include "simd/fold.hpp"

namespace crosscast::cpu {

/// An associative operation, over runs of aligned values that fit the cache. A run has at least one
/// value, and how its values are grouped depends on their count alone. Requires the default
/// floating-point environment.
class Combiner {
 public:
  /// `function` is the loop of XC_COMBINE_FUNCTION. Throws XC_DECLINED for what it cannot combine.
  Combiner(std::int64_t target, std::uint64_t kind, xc_dtype dtype,
           std::unique_ptr<PacedLoop> function);

  std::int64_t size() const { return size_; }
  /// Whether the order of two values makes no difference, and a call costs next to nothing.
  bool is_builtin() const { return !function_; }
  /// How many values' room `scratch` must have for a run of `count`.
  static std::int64_t scratch_count(std::int64_t count) { return 3 * count; }

  /// Combines two runs place by place, into a third that is apart from them.
  void combine(const std::byte* left, const std::byte* right, std::int64_t count,
               std::byte* results) const;
  /// The same, into the first.
  void accumulate(std::byte* totals, const std::byte* values, std::int64_t count,
                  std::byte* scratch) const;

  /// Each gives one value for every row of a matrix, or for every column, pairwise and in any
  /// order.
  void fold_rows(const std::byte* values, std::int64_t rows, std::int64_t columns,
                 std::byte* scratch, std::byte* results) const;
  void fold_columns(const std::byte* values, std::int64_t rows, std::int64_t columns,
                    std::byte* scratch, std::byte* results) const;
  /// Combines one run, with earlier values on the left.
  void fold_in_order(const std::byte* values, std::int64_t count, std::byte* scratch,
                     std::byte* result) const;
  /// Result k combines the value at `carry`, if that is not null, and values 0 to k.
  void scan(const std::byte* carry, const std::byte* values, std::int64_t count, std::byte* scratch,
            std::byte* results) const;

 private:
  void copy(const std::byte* source, std::int64_t count, std::byte* destination) const;
  void pair_up(const std::byte* values, std::int64_t count, std::byte* evens, std::byte* odds,
               std::byte* pairs) const;
  void scan_in_place(std::byte* values, std::int64_t count, std::byte* scratch) const;

  std::int64_t size_;
  FoldKernels kernels_;  ///< Null if there is a function.
  std::unique_ptr<PacedLoop> function_;
  Mover mover_;
  RunningSumKernel running_sum_ = nullptr;
};

}  // namespace crosscast::cpu
