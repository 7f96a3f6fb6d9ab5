// The sum of squared deviations from the mean, in one pass over memory. A row of a block is read
// twice while it is in the cache, and rows are joined by the formula of Chan, Golub and LeVeque.
#include <utility>

#include "algorithms/reduce.hpp"
#include "algorithms/result_tiles.hpp"
#include "crosscast/sdk/plugin.hpp"

namespace crosscast::cpu {
namespace {

/// A state has room for results of the wider dtype, and then all the spreads.
constexpr std::int64_t state_size = sizeof(double) + sizeof(Spread);

Spread* spreads_in(std::byte* state, std::int64_t count) {
  return reinterpret_cast<Spread*>(state + count * sizeof(double));
}

void join(Spread* totals, const Spread* others, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    Spread& total = totals[i];
    const Spread& other = others[i];
    const double between_means = (other.origin - total.origin) + (other.offset - total.offset);
    const double shift = between_means * (other.count / (total.count + other.count));
    total.squares += other.squares + between_means * shift * total.count;
    total.offset += shift;
    total.count += other.count;
  }
}

/// An accumulator for ResultTiles.
template <class T>
class Deviations {
 public:
  Deviations(const ResultTiles& tiles, SpreadKernel kernel)
      : tiles_(tiles),
        kernel_(kernel),
        state_(tiles.most_results(), state_size),
        of_block_(tiles.most_results(), sizeof(Spread)) {}

  void take(const Block& block, const std::byte* values) {
    const std::int64_t count = tiles_.results_of(block);
    Spread* totals = spreads_in(state_.data(), count);
    const bool is_first = !std::exchange(has_started_, true);
    Spread* found = is_first ? totals : reinterpret_cast<Spread*>(of_block_.data());
    kernel_(values, count, block.size() / count, found);
    if (!is_first) join(totals, found, count);
  }

  const std::byte* finish(std::int64_t count) {
    has_started_ = false;
    return with_results(state_.data(), count);
  }

  const std::byte* merge(std::byte* states, std::int64_t count) const {
    for (std::int64_t part = 1; part < tiles_.parts(); ++part)
      join(spreads_in(states, count), spreads_in(states + part * count * state_size, count), count);
    return with_results(states, count);
  }

 private:
  static const std::byte* with_results(std::byte* state, std::int64_t count) {
    const Spread* spreads = spreads_in(state, count);
    for (std::int64_t i = 0; i < count; ++i)
      reinterpret_cast<T*>(state)[i] = static_cast<T>(spreads[i].squares);
    return state;
  }

  const ResultTiles& tiles_;
  SpreadKernel kernel_;
  Buffer state_;
  Buffer of_block_;
  bool has_started_ = false;
};

}  // namespace

xc_status sum_squared_deviations(const BlockedProgram& blocked, const xc_operand& destination) {
  const SpreadKernel kernel = spread_kernel(blocked.resources.target, destination.dtype);
  const ResultTiles tiles(blocked, destination);
  if (kernel == nullptr || !tiles.joins_columns()) {
    throw sdk::Failure(XC_DECLINED, "the CPU plugin measures deviations only along rows of floats");
  }
  return destination.dtype == XC_FLOAT32
             ? tiles.reduce(state_size, [&] { return Deviations<float>(tiles, kernel); })
             : tiles.reduce(state_size, [&] { return Deviations<double>(tiles, kernel); });
}

}  // namespace crosscast::cpu
