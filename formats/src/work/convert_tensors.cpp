#include "work/convert_tensors.hpp"

#include <algorithm>
#include <optional>

#include "crosscast/runtime.hpp"
#include "files/elements.hpp"
#include "work/tile_queue.hpp"
#include "work/values.hpp"

namespace crosscast::formats {

void convert_tensors(std::span<const OutputTensor> tensors, const Sink& output,
                     const Conversion& conversion, ProgressMeter& meter) {
  const Device cpu = conversion.device.runtime().cpu();
  find_largest_magnitudes(cpu, tensors, meter);

  const Budget budget = budget_for(tensors, conversion.device);
  // Transposed tiles share pages, which would go to the disk once for each.
  const bool flushes_early = std::ranges::none_of(
      tensors, [](const OutputTensor& tensor) { return needs_transposing(*tensor.source); });
  const std::optional<TensorMisfit> failure = for_each_tile(
      tensors, budget, [&] { return TileConverter(output, conversion, budget.buffer_size); },
      [&](std::int64_t bytes) {
        if (meter.add(bytes) && flushes_early) output.start_flush();
      });
  if (failure)
    throw_misfit(cpu, failure->misfit, *failure->tensor, conversion.mode, conversion.can_skip);
}

}  // namespace crosscast::formats
