#include "copy/step.hpp"

#include "copy/entry_call.hpp"

namespace crosscast::detail {
namespace {

bool run_entry(const RouteStep& step, const Memory& source, const Memory& destination,
               const IterationSpace& space, Misfit& misfit, xc_stream* stream,
               const Rounding& rounding) {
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
  return call_entry(step, layout, from, to, misfit, stream, rounding);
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

}  // namespace

void fail_entry(const RouteStep& step, xc_status status, const Sink& sink) {
  sink.fail(
      status, step.device() != nullptr ? step.device()->name() : step.entry->backend->name(),
      "copy " + std::string(step.from.dtype.name()) + " to " + std::string(step.to.dtype.name()));
}

bool run_step(const RouteStep& step, const Memory& source, const Memory& destination,
              const IterationSpace& space, Misfit& misfit, xc_stream* stream,
              const Rounding& rounding) {
  const std::int64_t element_size = step.from.dtype.size();
  if (step.kind == RouteStep::Kind::entry) {
    const std::int64_t word_size = DType(step.entry->source_dtype).size();
    if (word_size == element_size)
      return run_entry(step, source, destination, space, misfit, stream, rounding);
    return run_entry(step, source, destination,
                     in_words(space, element_size / word_size, word_size), misfit, stream,
                     rounding);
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
