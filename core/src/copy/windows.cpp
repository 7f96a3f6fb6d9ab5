#include "copy/windows.hpp"

#include <mutex>

#include "copy/pass.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

/// Carrying a gap of this many bytes costs about what one more call to a driver does.
constexpr std::int64_t largest_gap = 16 << 10;

/// Cuts a layout, which `side` leads, into boxes that each fit a window without large gaps.
Boxes cut_into_windows(const Layout& layout, Side side, std::int64_t element_size,
                       std::int64_t window_size) {
  std::int64_t span = element_size;
  for (std::size_t k = layout.axes.size(); k-- > 0;) {
    const std::int64_t stride = layout.axes[k].stride(side);
    const std::int64_t reach = (layout.axes[k].extent - 1) * stride;
    if (stride - span > largest_gap) return {layout, k, 1, /*whole_repeats=*/false};
    if (span + reach > window_size) {
      return {layout, k, (window_size - span) / stride + 1, /*whole_repeats=*/false};
    }
    span += reach;
  }
  return Boxes(layout);
}

}  // namespace

void run_windowed_step(const Step& step, const Memory& source, const Memory& destination,
                       const Layout& layout) {
  const bool uploads = step.kind == Step::Kind::upload;
  const Side side = uploads ? Side::destination : Side::source;
  const Place& place = uploads ? step.to.place : step.from.place;
  void* const handle = uploads ? destination.handle : source.handle;
  const DType dtype = step.from.dtype;

  RuntimeState& runtime = place.device->runtime();
  const auto chunk = runtime.host().lend_chunk(host_container());
  const Memory window{chunk->get(), runtime.host().chunk_size()};
  const Endpoint window_end{Place(), dtype};

  Layout by_address = layout;
  by_address.simplify(side);
  const Boxes boxes = cut_into_windows(by_address, side, dtype.size(), window.size);
  for (std::int64_t number = 0; number < boxes.size(); ++number) {
    Layout box = boxes[number];
    const std::int64_t start = std::exchange(box.offset(side), 0);
    std::int64_t span = dtype.size();
    std::int64_t payload = dtype.size();
    for (const Axis& axis : box.axes) {
      span += (axis.extent - 1) * axis.stride(side);
      payload *= axis.extent;
    }
    const auto move = [&](Step::Kind direction) {
      transfer(direction, place, handle, start, span, window.handle);
    };

    if (uploads) {
      const Pass scatter(runtime, {step.from.place, dtype}, window_end, box, Mode::unchecked);
      const std::scoped_lock alone(place.device->write_mutex());
      if (payload < span) move(Step::Kind::download);
      scatter.run(source, window);
      move(Step::Kind::upload);
    } else {
      move(Step::Kind::download);
      Pass(runtime, window_end, {step.to.place, dtype}, box, Mode::unchecked)
          .run(window, destination);
    }
  }
}

}  // namespace crosscast::detail
