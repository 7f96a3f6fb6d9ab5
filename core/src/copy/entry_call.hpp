// The call of a copy entry. It is inline, because it is much of the time that a small copy takes.
#pragma once

#include "backend/sink.hpp"
#include "copy/step.hpp"

namespace crosscast::detail {

/// One side of a call to an entry.
struct StridedMemory {
  Memory memory;
  const std::int64_t* strides;
};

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

[[noreturn]] void fail_entry(const RouteStep& step, xc_status status, const Sink& sink);

/// As run_step, for an entry and a layout that is ready.
[[nodiscard, gnu::always_inline]] inline bool call_entry(
    const RouteStep& step, const xc_layout& layout, const StridedMemory& source,
    const StridedMemory& destination, Misfit& misfit, xc_stream* stream = nullptr,
    const Rounding& rounding = {}) {
  const Entry& entry = *step.entry;
  const xc_operand from = operand_of(step.from, *step.from_view, entry.source_dtype, source);
  const xc_operand to = operand_of(step.to, *step.to_view, entry.destination_dtype, destination);
  const bool rounds = entry.mode == XC_MODE_WITH_ROUNDING;
  const xc_copy copy{sizeof(xc_copy),
                     &layout,
                     &from,
                     &to,
                     &misfit,
                     stream,
                     rounds ? step.mode : entry.mode,
                     rounds ? rounding.id() : 0,
                     rounding.seed(),
                     rounding.first_index()};
  misfit.dtype = step.from.dtype;

  Sink sink;
  const xc_status status = entry.copy(entry.context, &copy, &sink);
  if (status == XC_OK || (status == XC_DOES_NOT_FIT && misfit.found())) {
    const std::int64_t count = sdk::detail::product({layout.extents, layout.extents + layout.rank});
    entry.backend->counters().add(&Counters::bytes_copied, count * DType(to.dtype).size());
    return true;
  }
  if (status == XC_DECLINED) return false;
  fail_entry(step, status, sink);
}

}  // namespace crosscast::detail
