// The one loop over tensors' tiles, on which converting, loading, saving and measuring run.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "work/budget.hpp"
#include "work/misfit.hpp"
#include "work/output_tensor.hpp"

namespace crosscast::formats {

struct TensorMisfit {
  const InputTensor* tensor;
  Misfit misfit;
};

/// Does one tile of `space_of`, and gives its first value that does not fit.
using TileWork =
    std::function<std::optional<Misfit>(const OutputTensor&, const IterationSpace& tile)>;

/// Runs every tile, on the budget's threads, of which the caller's is one. Each thread calls
/// `make_work` once. After a tile it calls `on_done` with that tile's share of the input's bytes.
/// Gives the first misfit, by tensors and then by row-major order, after which not every tile is
/// run.
std::optional<TensorMisfit> for_each_tile(std::span<const OutputTensor> tensors,
                                          const Budget& budget,
                                          const std::function<TileWork()>& make_work,
                                          const std::function<void(std::int64_t bytes)>& on_done);

}  // namespace crosscast::formats
