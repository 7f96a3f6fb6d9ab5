// The one loop by which work passes through staging buffers, whether it is a copy with several
// steps or a computation that its device has declined.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "copy/step.hpp"

namespace crosscast::detail {

/// A tile on its way through the stages, in one of the executor's two sets of buffers.
class BufferSlot {
 public:
  /// 0 or 1, for a caller that has buffers of its own.
  virtual int number() const = 0;
  virtual const IterationSpace& tile() const = 0;
  /// Whether a stage that was not queued has found a misfit in this tile.
  virtual bool has_misfit() const = 0;
  /// The slot's staging chunk of that number, which is borrowed when it is first asked for. They
  /// must first be asked for in order.
  virtual Memory chunk(std::size_t number, const MemorySpace& memory_space) = 0;

 protected:
  BufferSlot() = default;
  ~BufferSlot() = default;
};

struct Stage {
  /// The device whose work it is, or null. If that has streams, `run` gets one, and may only queue
  /// the work there. Otherwise it gets null, and finishes before it returns.
  DeviceState* device;
  /// Returns false to decline.
  std::function<bool(BufferSlot& slot, Misfit& misfit, xc_stream* stream)> run;
};

/// The size of a staging chunk in a memory space.
std::int64_t chunk_size(RuntimeState& runtime, const MemorySpace& memory_space);

/// Takes every tile of a space through the stages. Two tiles are under way at once, so that the
/// host works on one while the other travels, and each stage meets the tiles in their order.
///
/// The space's last operand is the index that misfits go by. `misfit` gets the first; tiles that
/// could only hold later ones are left out. Returns false as soon as a stage declines. However this
/// ends, no work is left on any stream.
[[nodiscard]] bool run_stages(RuntimeState& runtime, const IterationSpace& space,
                              const sdk::detail::AxisValues& tile_shape,
                              std::span<const Stage> stages, Misfit& misfit);

}  // namespace crosscast::detail
