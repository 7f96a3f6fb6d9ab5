#include "copy/step_runner.hpp"

#include <array>

#include "backend/sink.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

/// A layout as the ABI wants it: one array for each property, and at least one axis.
class FlatLayout {
 public:
  FlatLayout(const Layout& layout, const Step& step) {
    for (const Axis& axis : layout.axes) add(axis);
    const std::int64_t source_size = DType(step.entry->source_dtype).size();
    const std::int64_t destination_size = DType(step.entry->destination_dtype).size();
    // A plugin's dtype may be moving as several integers, which need an axis of their own.
    const std::int64_t element_size = step.from.dtype.size();
    if (element_size != source_size) {
      add({element_size / source_size, source_size, source_size, 0});
    } else if (rank == 0) {
      add({1, source_size, destination_size, 0});
    }
  }

  using Values = std::array<std::int64_t, max_rank + 1>;
  std::int64_t rank = 0;
  Values extents;
  Values source_strides;
  Values destination_strides;
  Values index_strides;

 private:
  void add(const Axis& axis) {
    extents[rank] = axis.extent;
    source_strides[rank] = axis.source_stride;
    destination_strides[rank] = axis.destination_stride;
    index_strides[rank++] = axis.index_stride;
  }
};

void* viewed_handle(const Station& station, const ContainerView& view, const Memory& memory) {
  return view.apply(station.place.device_handle(), memory.handle);
}

std::int64_t bytes_written(const Step& step, const Layout& layout) {
  std::int64_t size = step.to.dtype.size();
  for (const Axis& axis : layout.axes) size *= axis.extent;
  return size;
}

bool run_entry(const Step& step, const Memory& source, const Memory& destination,
               const Layout& layout, Misfit& misfit, xc_stream* stream) {
  const Entry& entry = *step.entry;
  const FlatLayout flat(layout, step);
  const xc_layout positions{sizeof(xc_layout), flat.rank, flat.extents.data(),
                            flat.index_strides.data(), layout.index_origin};
  const xc_operand from{.struct_size = sizeof(xc_operand),
                        .device = step.seen_from().device_handle(),
                        .handle = viewed_handle(step.from, *step.from_view, source),
                        .offset = layout.source_offset,
                        .size = source.size,
                        .strides = flat.source_strides.data(),
                        .container = entry.source_container,
                        .dtype = entry.source_dtype};
  const xc_operand to{.struct_size = sizeof(xc_operand),
                      .device = step.seen_to().device_handle(),
                      .handle = viewed_handle(step.to, *step.to_view, destination),
                      .offset = layout.destination_offset,
                      .size = destination.size,
                      .strides = flat.destination_strides.data(),
                      .container = entry.destination_container,
                      .dtype = entry.destination_dtype};
  const xc_copy copy{sizeof(xc_copy), &positions, &from, &to, &misfit, stream, entry.mode};
  misfit.dtype = step.from.dtype;
  return call_entry(step, copy, bytes_written(step, layout));
}

void run_transfer(const Step& step, const Memory& source, const Memory& destination,
                  const Layout& layout, xc_stream* stream) {
  const std::int64_t size = bytes_written(step, layout);
  if (step.kind == Step::Kind::upload) {
    auto* host = static_cast<std::byte*>(viewed_handle(step.from, *step.from_view, source));
    transfer(step.kind, step.to.place, destination.handle, layout.destination_offset, size,
             host + layout.source_offset, stream);
  } else {
    auto* host = static_cast<std::byte*>(viewed_handle(step.to, *step.to_view, destination));
    transfer(step.kind, step.from.place, source.handle, layout.source_offset, size,
             host + layout.destination_offset, stream);
  }
}

}  // namespace

bool call_entry(const Step& step, const xc_copy& copy, std::int64_t bytes_written) {
  const Entry& entry = *step.entry;
  Sink sink;
  const xc_status status = entry.copy(entry.context, &copy, &sink);
  if (status == XC_OK || (status == XC_DOES_NOT_FIT && copy.misfit->index >= 0)) {
    entry.backend->runtime().tally().add(&Counters::bytes_copied, bytes_written);
    return true;
  }
  if (status == XC_DECLINED) return false;
  sink.fail(
      status, step.device() != nullptr ? step.device()->name() : entry.backend->name(),
      "copy " + std::string(step.from.dtype.name()) + " to " + std::string(step.to.dtype.name()));
}

bool run_step(const Step& step, const Memory& source, const Memory& destination,
              const Layout& layout, Misfit& misfit, xc_stream* stream) {
  if (step.kind == Step::Kind::entry) {
    return run_entry(step, source, destination, layout, misfit, stream);
  }
  run_transfer(step, source, destination, layout, stream);
  return true;
}

void transfer(Step::Kind direction, const Place& place, void* handle, std::int64_t offset,
              std::int64_t size, void* host, xc_stream* stream) {
  const xc_plugin& plugin = place.device->backend().plugin();
  const xc_transfer bytes{
      sizeof(xc_transfer), place.device_handle(), handle, offset, size, host, stream,
      place.container->id};
  const bool uploads = direction == Step::Kind::upload;
  Sink sink;
  sink.check((uploads ? plugin.upload : plugin.download)(&bytes, &sink), place.device->name(),
             uploads ? "upload" : "download");
  place.device->runtime().tally().add(
      uploads ? &Counters::bytes_uploaded : &Counters::bytes_downloaded, size);
}

}  // namespace crosscast::detail
