// A contiguous destination, from a contiguous source or, with XC_BROADCASTS, from one element.

typedef struct {
  long source_offset;
  long destination_offset;
  long count;
} XcDense;

#define XC_SOURCE_STRIDE (XC_BROADCASTS ? 0 : (int)sizeof(XcSource))
#define XC_SHARE (XC_GROUP * XC_STEPS * XC_LANES)

#if XC_STREAMS && XC_HAS_STREAMING
#define XC_BLOCK (4 * XC_LINE / (int)sizeof(XcDestination))

// For a CPU, when the arrays are too large for its caches: writes past them, so that a line need
// not be read before it is written. Returns how many elements it did, which is all the whole
// blocks.
XC_FUNCTION int xc_stream_blocks(XC_GLOBAL const uchar* source, XC_GLOBAL uchar* destination,
                                 int count, uint* misfit) {
  int done = 0;
  for (; done + XC_BLOCK <= count; done += XC_BLOCK) {
    XC_GLOBAL const uchar* from = source + done * XC_SOURCE_STRIDE;
    for (int ahead = 0; ahead < XC_BLOCK * XC_SOURCE_STRIDE; ahead += XC_LINE) {
      xc_prefetch((const void*)((ulong)from + 32 * XC_LINE + ahead));
    }
    XcDestination block[XC_BLOCK] __attribute__((aligned(XC_LINE)));
#pragma clang loop unroll(disable) vectorize_width(32)
    for (int i = 0; i < XC_BLOCK; ++i) {
      block[i] =
          xc_convert_element(((XC_GLOBAL const XcSource*)from)[XC_BROADCASTS ? 0 : i], misfit);
    }
    for (int line = 0; line < (int)sizeof(block); line += XC_LINE) {
      xc_stream_line((const uchar*)block + line, destination + done * sizeof(XcDestination) + line);
    }
  }
  xc_finish_streaming();
  return done;
}
#endif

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
    int done = 0;
#if XC_STREAMS && XC_HAS_STREAMING
    if ((ulong)destination % XC_LINE == 0)
      done = xc_stream_blocks(source, destination, count, &misfit);
#endif
    // The last group; and every group of a serial target, whose compiler vectorises this loop.
#if XC_GROUP > 1
#pragma unroll 4
#endif
    for (int i = done + item; i < count; i += XC_GROUP) {
      ((XC_GLOBAL XcDestination*)destination)[i] =
          xc_convert_element(((XC_GLOBAL const XcSource*)source)[XC_BROADCASTS ? 0 : i], &misfit);
    }
  }
  if (misfit != 0) *failed = 1;
}
