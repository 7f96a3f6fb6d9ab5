// A contiguous destination, from a contiguous source or, with XC_REPEATS, from one element.

typedef struct {
  long source_offset;
  long destination_offset;
  long count;
} XcDense;

#define XC_SOURCE_STRIDE (XC_REPEATS ? 0 : (int)sizeof(XcSource))
#define XC_SHARE (XC_GROUP * XC_STEPS * XC_LANES)

XC_KERNEL(XC_GROUP) void copy(XC_COPY_BUFFERS, XcDense run) {
  const long first = (long)xc_group_id() * XC_SHARE;
  source += run.source_offset + first * XC_SOURCE_STRIDE;
  destination += run.destination_offset + first * (int)sizeof(XcDestination);
  const int count = run.count - first < XC_SHARE ? (int)(run.count - first) : XC_SHARE;
  const int item = (int)xc_local_id();
  uint misfit = 0;

  if (XC_GROUP > 1 && count == XC_SHARE) {
    // All the loads come first, so that they are under way together.
    XcSourcePack packs[XC_GROUP > 1 ? XC_STEPS : 1];
    XC_UNROLL
    for (int step = 0; step < (XC_GROUP > 1 ? XC_STEPS : 1); ++step) {
      packs[step] = xc_load_pack(source + (step * XC_GROUP + item) * XC_LANES * XC_SOURCE_STRIDE);
    }
    XC_UNROLL
    for (int step = 0; step < (XC_GROUP > 1 ? XC_STEPS : 1); ++step) {
      ((XC_GLOBAL XcDestinationPack*)destination)[step * XC_GROUP + item] =
          xc_convert_pack(packs[step], &misfit);
    }
  } else {
    // The last group; and every group of a serial target, whose compiler vectorises this loop.
#if XC_GROUP > 1
#pragma unroll 4
#endif
    for (int i = item; i < count; i += XC_GROUP) {
      ((XC_GLOBAL XcDestination*)destination)[i] =
          xc_convert_element(((XC_GLOBAL const XcSource*)source)[XC_REPEATS ? 0 : i], &misfit);
    }
  }
  if (misfit != 0) *failed = 1;
}
