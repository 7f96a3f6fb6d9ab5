#include "copy/windows.hpp"

#include <vector>

#include "copy/executor.hpp"

namespace crosscast::detail {
namespace {

using Kind = RouteStep::Kind;

/// Carrying a gap of this many bytes costs about what one more call to a driver does.
constexpr std::int64_t largest_gap = 16 << 10;

/// A transfer as the device's side sees it: tiles of a space that this side leads.
class WindowedTransfer {
 public:
  WindowedTransfer(const RouteStep& step, const Memory& source, const Memory& destination)
      : window_copy_(step.window_copy()),
        uploads_(step.kind == Kind::upload),
        side_(uploads_ ? Side::destination : Side::source),
        element_size_(step.from.dtype.size()),
        device_space_((uploads_ ? step.to : step.from).memory_space),
        device_memory_(uploads_ ? destination : source),
        host_memory_(uploads_ ? source : destination) {
    const MemorySpace& host_space = (uploads_ ? step.from : step.to).memory_space;
    host_memory_.handle = host_address(host_space, {host_memory_.handle});
  }

  bool run(IterationSpace space) const {
    space.simplify(side_);
    RuntimeState& runtime = device_space_.device->runtime();
    Misfit none;
    return run_stages(runtime, space, window_shape(space, chunk_size(runtime, MemorySpace())),
                      uploads_ ? upload_stages() : download_stages(), none);
  }

 private:
  /// The largest tile that fits a window and has no large gap.
  sdk::detail::AxisValues window_shape(const IterationSpace& space,
                                       std::int64_t window_size) const {
    sdk::detail::AxisValues shape;
    shape.fill(1);
    std::int64_t span = element_size_;
    for (int axis = space.rank(); axis-- > 0;) {
      const std::int64_t stride = space.strides(side_)[axis];
      const std::int64_t reach = (space.extents()[axis] - 1) * stride;
      if (stride - span > largest_gap) break;
      if (span + reach > window_size) {
        shape[axis] = (window_size - span) / stride + 1;
        break;
      }
      shape[axis] = space.extents()[axis];
      span += reach;
    }
    return shape;
  }

  std::int64_t span_of(const IterationSpace& tile) const {
    std::int64_t span = element_size_;
    for (int axis = 0; axis < tile.rank(); ++axis) {
      span += (tile.extents()[axis] - 1) * tile.strides(side_)[axis];
    }
    return span;
  }

  void move_window(Kind direction, BufferSlot& slot, xc_stream* stream = nullptr) const {
    transfer(direction, device_space_, device_memory_.from(slot.tile().offset(side_)),
             slot.chunk(0, MemorySpace()).handle, span_of(slot.tile()), stream);
  }

  bool copy_elements(BufferSlot& slot, Misfit& misfit) const {
    IterationSpace space = slot.tile();
    space.offset(side_) = 0;
    space.simplify(Side::destination);
    const Memory window = slot.chunk(0, MemorySpace());
    return run_step(window_copy_, uploads_ ? host_memory_ : window,
                    uploads_ ? window : host_memory_, space, misfit);
  }

  std::vector<Stage> download_stages() const {
    const auto download = [this](BufferSlot& slot, Misfit& /*misfit*/, xc_stream* stream) {
      move_window(Kind::download, slot, stream);
      return true;
    };
    const auto gather = [this](BufferSlot& slot, Misfit& misfit, xc_stream* /*stream*/) {
      return copy_elements(slot, misfit);
    };
    return {{device_space_.device, download}, {nullptr, gather}};
  }

  /// It is one stage, since nothing may write the gaps between their download and their upload.
  std::vector<Stage> upload_stages() const {
    const auto rewrite = [this](BufferSlot& slot, Misfit& misfit, xc_stream* /*stream*/) {
      const DeviceState::ExclusiveWrite alone(*device_space_.device);
      const bool has_gaps = slot.tile().size() * element_size_ < span_of(slot.tile());
      if (has_gaps) move_window(Kind::download, slot);
      if (!copy_elements(slot, misfit)) return false;
      move_window(Kind::upload, slot);
      return true;
    };
    return {{nullptr, rewrite}};
  }

  RouteStep window_copy_;
  bool uploads_;
  int side_;  ///< The device's.
  std::int64_t element_size_;
  MemorySpace device_space_;
  Memory device_memory_;
  Memory host_memory_;
};

}  // namespace

bool run_windowed_step(const RouteStep& step, const Memory& source, const Memory& destination,
                       const IterationSpace& space) {
  return WindowedTransfer(step, source, destination).run(space);
}

}  // namespace crosscast::detail
