// A user function has only its elementwise loop, so each algorithm here works by halving: every
// call of the loop combines many independent pairs.
#include "algorithms/combiner.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "crosscast/sdk/plugin.hpp"

namespace crosscast::cpu {

Combiner::Combiner(std::int64_t target, std::uint64_t kind, xc_dtype dtype,
                   std::unique_ptr<PacedLoop> function)
    : kernels_(fold_kernels(target, kind, dtype)),
      function_(kind == XC_COMBINE_FUNCTION ? std::move(function) : nullptr) {
  if (kernels_.pairs == nullptr && !function_) {
    throw sdk::Failure(XC_DECLINED, "the CPU plugin cannot combine this dtype in this way");
  }
  size_ = element_size(dtype);
  mover_ = Mover(target, size_);
  if (kind == XC_COMBINE_ADD) running_sum_ = running_sum_kernel(dtype);
}

void Combiner::combine(const std::byte* left, const std::byte* right, std::int64_t count,
                       std::byte* results) const {
  if (is_builtin()) return kernels_.pairs(left, right, count, results);
  std::array<void*, 2> arguments{const_cast<std::byte*>(left), const_cast<std::byte*>(right)};
  if (count > 0) (*function_)(count, arguments.data(), results);
}

void Combiner::accumulate(std::byte* totals, const std::byte* values, std::int64_t count,
                          std::byte* scratch) const {
  combine(totals, values, count, is_builtin() ? totals : scratch);
  if (!is_builtin()) copy(scratch, count, totals);
}

void Combiner::copy(const std::byte* source, std::int64_t count, std::byte* destination) const {
  std::memcpy(destination, source, count * size_);
}

void Combiner::fold_columns(const std::byte* values, std::int64_t rows, std::int64_t columns,
                            std::byte* scratch, std::byte* results) const {
  const std::int64_t row_size = columns * size_;
  std::byte* partials = scratch;
  std::byte* spare = scratch + rows * row_size;
  while (rows > 1) {
    const std::int64_t runs = is_builtin() && rows >= runs_at_once ? runs_at_once : 2;
    const std::int64_t length = rows / runs;
    if (runs == 2) {
      combine(values, values + length * row_size, length * columns, partials);
    } else {
      kernels_.runs(values, length * columns, partials);
    }
    copy(values + runs * length * row_size, rows % runs * columns, partials + length * row_size);
    rows = length + rows % runs;
    values = partials;
    std::swap(partials, spare);
  }
  copy(values, columns, results);
}

void Combiner::fold_rows(const std::byte* values, std::int64_t rows, std::int64_t columns,
                         std::byte* scratch, std::byte* results) const {
  if (is_builtin()) return kernels_.rows(values, rows, columns, results);
  if (rows == 1) return fold_columns(values, columns, 1, scratch, results);
  std::byte* transposed = scratch + 2 * rows * columns * size_;
  mover_({values, size_, columns * size_}, {transposed, rows * size_, size_}, columns, rows);
  fold_columns(transposed, columns, rows, scratch, results);
}

/// Parts the values into those at even and at odd places, and combines neighbours. `pairs` may be
/// `values`.
void Combiner::pair_up(const std::byte* values, std::int64_t count, std::byte* evens,
                       std::byte* odds, std::byte* pairs) const {
  const std::int64_t half = count / 2;
  mover_(values, 2 * size_, evens, size_, count - half);
  mover_(values + size_, 2 * size_, odds, size_, half);
  combine(evens, odds, half, pairs);
}

void Combiner::fold_in_order(const std::byte* values, std::int64_t count, std::byte* scratch,
                             std::byte* result) const {
  if (is_builtin()) return kernels_.rows(values, 1, count, result);
  std::byte* evens = scratch;
  std::byte* odds = evens + count * size_;
  std::byte* pairs = odds + count * size_;
  while (count > 1) {
    const std::int64_t half = count / 2;
    pair_up(values, count, evens, odds, pairs);
    if (count % 2 != 0) copy(evens + half * size_, 1, pairs + half * size_);
    count -= half;
    values = pairs;
  }
  copy(values, 1, result);
}

void Combiner::scan(const std::byte* carry, const std::byte* values, std::int64_t count,
                    std::byte* scratch, std::byte* results) const {
  constexpr std::int64_t shortest_for_vectors = 16;
  if (running_sum_ != nullptr && count >= shortest_for_vectors) {
    return running_sum_(carry, values, count, results);
  }
  if (is_builtin()) return kernels_.scan(carry, values, count, results);
  copy(values, count, results);
  if (carry != nullptr) combine(carry, values, 1, results);
  scan_in_place(results, count, scratch);
}

/// The scan of the pairs gives the odd places, and one more round the even ones. Each level keeps
/// `count` values in scratch space, and uses half as many more for a moment.
void Combiner::scan_in_place(std::byte* values, std::int64_t count, std::byte* scratch) const {
  if (count < 2) return;
  const std::int64_t half = count / 2;
  std::byte* evens = scratch;
  std::byte* pairs = evens + (count - half) * size_;
  std::byte* rest = pairs + half * size_;
  pair_up(values, count, evens, rest, pairs);
  scan_in_place(pairs, half, rest);

  const std::int64_t later_evens = count - half - 1;
  combine(pairs, evens + size_, later_evens, rest);
  mover_(pairs, size_, values + size_, 2 * size_, half);
  mover_(rest, size_, values + 2 * size_, 2 * size_, later_evens);
}

}  // namespace crosscast::cpu
