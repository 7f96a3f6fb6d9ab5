#include "copy/step.hpp"

#include "backend/sink.hpp"

namespace crosscast::detail {
namespace {

[[gnu::always_inline]] inline xc_operand operand_of(const Endpoint& end, const ContainerView& view,
                                                    xc_dtype dtype, const StridedMemory& side) {
  xc_operand operand{.struct_size = sizeof(xc_operand),
                     .handle = side.memory.handle,
                     .offset = side.memory.origin,
                     .size = side.memory.size,
                     .strides = side.strides,
                     .container = view.as->id,
                     .dtype = dtype};
  if (DeviceState* device = end.memory_space.device) {
    operand.device = MemorySpace(device, *view.as).device_handle();
    operand.handle = view.apply(device->handle(), operand.handle);
  }
  return operand;
}

bool run_entry(const RouteStep& step, const Memory& source, const Memory& destination,
               const IterationSpace& space, Misfit& misfit, xc_stream* stream) {
  const xc_layout layout{sizeof(xc_layout), space.rank(), space.extents().data(),
                         space.strides(Side::index).data(), space.offset(Side::index)};
  StridedMemory from{source.from(space.offset(Side::source)), space.strides(Side::source).data()};
  StridedMemory to{destination.from(space.offset(Side::destination)),
                   space.strides(Side::destination).data()};
  // A lone element counts as contiguous.
  const std::int64_t source_size = step.from.dtype.size();
  const std::int64_t destination_size = step.to.dtype.size();
  if (layout.extents[0] == 1) {
    from.strides = &source_size;
    to.strides = &destination_size;
  }
  return call_entry(step, layout, from, to, misfit, stream);
}

/// For a dtype that moves as several integers, which need an axis of their own.
IterationSpace in_words(const IterationSpace& elements, std::int64_t words, std::int64_t size) {
  Dims extents = elements.size() > 1 ? Dims(elements.extents()) : Dims();
  extents.push_back(words);
  IterationSpace space(extents, Side::count);
  for (const int side : {Side::source, Side::destination}) {
    space.set_operand(side, elements.strides(side), elements.offset(side));
    space.stride(side, space.rank() - 1) = size;
  }
  return space;
}

[[noreturn, gnu::noinline]] void fail(const RouteStep& step, xc_status status, const Sink& sink) {
  sink.fail(
      status, step.device() != nullptr ? step.device()->name() : step.entry->backend->name(),
      "copy " + std::string(step.from.dtype.name()) + " to " + std::string(step.to.dtype.name()));
}

}  // namespace

bool call_entry(const RouteStep& step, const xc_layout& layout, const StridedMemory& source,
                const StridedMemory& destination, Misfit& misfit, xc_stream* stream) {
  const Entry& entry = *step.entry;
  const xc_operand from = operand_of(step.from, *step.from_view, entry.source_dtype, source);
  const xc_operand to = operand_of(step.to, *step.to_view, entry.destination_dtype, destination);
  const xc_copy copy{sizeof(xc_copy), &layout, &from, &to, &misfit, stream, entry.mode};
  misfit.dtype = step.from.dtype;

  Sink sink;
  const xc_status status = entry.copy(entry.context, &copy, &sink);
  if (status == XC_OK || (status == XC_DOES_NOT_FIT && misfit.found())) {
    const std::int64_t count = sdk::detail::product({layout.extents, layout.extents + layout.rank});
    entry.backend->counters().add(&Counters::bytes_copied, count * DType(to.dtype).size());
    return true;
  }
  if (status == XC_DECLINED) return false;
  fail(step, status, sink);
}

bool run_step(const RouteStep& step, const Memory& source, const Memory& destination,
              const IterationSpace& space, Misfit& misfit, xc_stream* stream) {
  const std::int64_t element_size = step.from.dtype.size();
  if (step.kind == RouteStep::Kind::entry) {
    const std::int64_t word_size = DType(step.entry->source_dtype).size();
    if (word_size == element_size)
      return run_entry(step, source, destination, space, misfit, stream);
    return run_entry(step, source, destination,
                     in_words(space, element_size / word_size, word_size), misfit, stream);
  }

  const Memory from = source.from(space.offset(Side::source));
  const Memory to = destination.from(space.offset(Side::destination));
  const std::int64_t size = space.size() * element_size;
  if (step.kind == RouteStep::Kind::upload) {
    transfer(step.kind, step.to.memory_space, to, host_address(step.from.memory_space, from), size,
             stream);
  } else {
    transfer(step.kind, step.from.memory_space, from, host_address(step.to.memory_space, to), size,
             stream);
  }
  return true;
}

void transfer(RouteStep::Kind direction, const MemorySpace& memory_space, const Memory& memory,
              void* host, std::int64_t size, xc_stream* stream) {
  const Backend& backend = memory_space.device->backend();
  const xc_transfer bytes{.struct_size = sizeof(xc_transfer),
                          .device = memory_space.device_handle(),
                          .handle = memory.handle,
                          .offset = memory.origin,
                          .size = size,
                          .host = host,
                          .stream = stream,
                          .container = memory_space.container->id};
  const bool uploads = direction == RouteStep::Kind::upload;
  Sink sink;
  sink.check((uploads ? backend.plugin().upload : backend.plugin().download)(&bytes, &sink),
             memory_space.device->name(), uploads ? "upload" : "download");
  backend.counters().add(uploads ? &Counters::bytes_uploaded : &Counters::bytes_downloaded, size);
}

std::byte* host_address(const MemorySpace& memory_space, const Memory& memory) {
  const ContainerView& view = *memory_space.container->host_view();
  void* start = view.apply(memory_space.device_handle(), memory.handle);
  return static_cast<std::byte*>(start) + memory.origin;
}

}  // namespace crosscast::detail
