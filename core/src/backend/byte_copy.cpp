#include "backend/byte_copy.hpp"

#include "crosscast/sdk/detail/iteration_space.hpp"

namespace crosscast::detail {
namespace {

/// In GB/s. It is never compared with another entry's, only added to the cost of a chain.
constexpr double bandwidth = 50;

xc_status copy_bytes(void* table, const xc_copy* copy, xc_sink* sink) {
  const xc_layout& layout = *copy->layout;
  const xc_device_transfer bytes{
      .struct_size = sizeof(xc_device_transfer),
      .device = copy->destination->device,
      .source = copy->source->handle,
      .source_offset = copy->source->offset,
      .destination = copy->destination->handle,
      .destination_offset = copy->destination->offset,
      .size = sdk::detail::product({layout.extents, layout.extents + layout.rank}),
      .stream = copy->stream};
  return static_cast<const xc_byte_copy*>(table)->copy(&bytes, sink);
}

}  // namespace

xc_copy_entry as_copy_entry(xc_byte_copy& table) {
  return {.struct_size = sizeof(xc_copy_entry),
          .source_dtype = XC_UINT8,
          .destination_dtype = XC_UINT8,
          .mode = XC_MODE_UNCHECKED,
          .flags = XC_ENTRY_DENSE_ONLY,
          .bandwidth = bandwidth,
          .context = &table,
          .copy = copy_bytes};
}

}  // namespace crosscast::detail
