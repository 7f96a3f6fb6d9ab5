// The sum of squared deviations from the mean, in one pass over memory. Each part of the values
// gives a Variance, and those are joined by the formula of Chan, Golub and LeVeque.
#include <algorithm>
#include <utility>

#include "algorithms/reduce.hpp"
#include "algorithms/result_tiles.hpp"
#include "crosscast/sdk/plugin.hpp"

namespace crosscast::cpu {
namespace {

/// A state has room for results of the wider dtype, and then all the variances.
constexpr std::int64_t state_size = sizeof(double) + sizeof(Variance);

Variance* variances_in(std::byte* state, std::int64_t count) {
  return reinterpret_cast<Variance*>(state + count * sizeof(double));
}

void join(Variance* totals, const Variance* others, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    Variance& total = totals[i];
    const Variance& other = others[i];
    const double between_means = (other.origin - total.origin) + (other.offset - total.offset);
    const double shift = between_means * (other.count / (total.count + other.count));
    total.squares += other.squares + between_means * shift * total.count;
    total.offset += shift;
    total.count += other.count;
  }
}

template <class T>
const std::byte* with_results(std::byte* state, std::int64_t count) {
  const Variance* variances = variances_in(state, count);
  for (std::int64_t i = 0; i < count; ++i)
    reinterpret_cast<T*>(state)[i] = static_cast<T>(variances[i].squares);
  return state;
}

template <class T>
const std::byte* merge_parts(std::byte* states, std::int64_t parts, std::int64_t count) {
  for (std::int64_t part = 1; part < parts; ++part)
    join(variances_in(states, count), variances_in(states + part * count * state_size, count),
         count);
  return with_results<T>(states, count);
}

/// An accumulator for ResultTiles, which reads each row of a block twice while it is in the cache.
template <class T>
class AlongRows {
 public:
  AlongRows(const ResultTiles& tiles, VarianceKernel kernel)
      : tiles_(tiles),
        kernel_(kernel),
        state_(tiles.most_results(), state_size),
        of_block_(tiles.most_results(), sizeof(Variance)) {}

  void take(const Block& block, const std::byte* values) {
    const std::int64_t count = tiles_.results_of(block);
    Variance* totals = variances_in(state_.data(), count);
    const bool is_first = !std::exchange(has_started_, true);
    Variance* found = is_first ? totals : reinterpret_cast<Variance*>(of_block_.data());
    kernel_(values, count, block.size() / count, found);
    if (!is_first) join(totals, found, count);
  }

  const std::byte* finish(std::int64_t count) {
    has_started_ = false;
    return with_results<T>(state_.data(), count);
  }

  const std::byte* merge(std::byte* states, std::int64_t count) const {
    return merge_parts<T>(states, tiles_.parts(), count);
  }

 private:
  const ResultTiles& tiles_;
  VarianceKernel kernel_;
  Buffer state_;
  Buffer of_block_;
  bool has_started_ = false;
};

/// An accumulator for ResultTiles, for float32. A block has too few rows to read twice, so it sums
/// distances and their squares in float64, which has digits to spare for their difference.
class DownColumns {
 public:
  DownColumns(const ResultTiles& tiles, MomentKernel kernel)
      : tiles_(tiles),
        kernel_(kernel),
        room_(tiles.most_results() + least_width),
        sums_(3 * room_, sizeof(double)),
        state_(tiles.most_results(), state_size) {}

  void take(const Block& block, const std::byte* input) {
    const auto* values = reinterpret_cast<const float*>(input);
    const std::int64_t count = tiles_.results_of(block);
    const std::int64_t width = width_for(count);
    const Moments sums = moments();
    if (rows_ == 0) {
      for (std::int64_t at = 0; at < width; at += count)
        std::copy_n(values, count, sums.origins + at);
      std::fill_n(sums.distances, width, 0);
      std::fill_n(sums.squares, width, 0);
    }
    rows_ += block.size() / count;
    const std::int64_t rest = block.size() % width;
    kernel_(values, block.size() / width, width, sums);
    kernel_(values + block.size() - rest, 1, rest, sums);
  }

  const std::byte* finish(std::int64_t count) {
    const auto [origins, distances, squares] = moments();
    for (std::int64_t at = width_for(count); at-- > count;) {
      distances[at - count] += distances[at];
      squares[at - count] += squares[at];
    }
    const auto rows = static_cast<double>(std::exchange(rows_, 0));
    Variance* variances = variances_in(state_.data(), count);
    for (std::int64_t i = 0; i < count; ++i) {
      const double offset = distances[i] / rows;
      variances[i] = {rows, origins[i], offset, squares[i] - distances[i] * offset};
    }
    return with_results<float>(state_.data(), count);
  }

  const std::byte* merge(std::byte* states, std::int64_t count) const {
    return merge_parts<float>(states, tiles_.parts(), count);
  }

 private:
  static constexpr std::int64_t least_width = 256;

  /// Short rows are taken several at a time, as one long row.
  static std::int64_t width_for(std::int64_t count) {
    return divide_up(least_width, count) * count;
  }

  Moments moments() const {
    auto* first = reinterpret_cast<double*>(sums_.data());
    return {first, first + room_, first + 2 * room_};
  }

  const ResultTiles& tiles_;
  MomentKernel kernel_;
  std::int64_t room_;
  Buffer sums_;
  Buffer state_;
  std::int64_t rows_ = 0;
};

}  // namespace

xc_status sum_squared_deviations(const BlockedProgram& blocked, const xc_operand& destination) {
  const std::int64_t target = blocked.resources.target;
  const bool is_single = destination.dtype == XC_FLOAT32;
  const ResultTiles tiles(blocked, destination);
  if (is_single && !tiles.joins_columns())
    return tiles.reduce(state_size, [&] { return DownColumns(tiles, moment_kernel(target)); });

  const VarianceKernel kernel = variance_kernel(target, destination.dtype);
  if (kernel == nullptr || !tiles.joins_columns()) {
    throw sdk::Failure(XC_DECLINED, "the CPU plugin measures only floats, and float64 along rows");
  }
  return is_single ? tiles.reduce(state_size, [&] { return AlongRows<float>(tiles, kernel); })
                   : tiles.reduce(state_size, [&] { return AlongRows<double>(tiles, kernel); });
}

}  // namespace crosscast::cpu
