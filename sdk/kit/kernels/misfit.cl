// Finds the first element that a copy refused. A copy kernel only says that there was one, which
// keeps it fast; this one then looks, and serves every pair of dtypes, since it seldom has to.

typedef struct {
  uint failed;
  uint first_block;  // The lowest block of positions with a misfit; all ones if none.
  long index;        // -1 if there was no misfit.
  XcWide bits;
} XcReport;

typedef struct {
  long source_offset;
  long index_origin;
  long count;
  int rank;
  int block_shift;  // Positions count in blocks, since only 32-bit atomics are to be had
                    // everywhere.
  uchar from;
  uchar to;
  uchar mode;
  uchar rounding;
  int is_last_pass;
  ulong seed;
  long first_draw;
  // Innermost first, and in such an order that the index grows with the position. The index stands
  // in the place of the destination.
  XcAxis axes[XC_AXES];
} XcSearch;

XC_FUNCTION XcWide xc_load_bits(XC_GLOBAL const uchar* address, int dtype) {
  if (xc_size(dtype) == 1) return xc_wide(*address);
  if (xc_size(dtype) == 2) return xc_wide(*(XC_GLOBAL const ushort*)address);
  if (xc_size(dtype) == 4) return xc_wide(*(XC_GLOBAL const uint*)address);
  XcWide bits = xc_wide(*(XC_GLOBAL const ulong*)address);
  if (xc_size(dtype) == 16) bits.high = ((XC_GLOBAL const ulong*)address)[1];
  return bits;
}

// Runs twice. First a whole grid finds the block; then one work item finds the element in it, and
// leaves the report ready for the next copy.
XC_KERNEL(XC_GROUP)
void search(XC_GLOBAL const uchar* source, XC_GLOBAL XcReport* report, XcSearch layout) {
  long position = (long)xc_group_id() * XC_GROUP + xc_local_id();
  long step = (long)xc_group_count() * XC_GROUP;
  if (layout.is_last_pass) {
    if (position != 0) return;
    position =
        report->first_block == ~0u ? layout.count : (long)report->first_block << layout.block_shift;
    step = 1;
    report->failed = 0;
    report->first_block = ~0u;
    report->index = -1;
  } else if (report->failed == 0) {
    return;
  }

  for (uint turn = 1; position < layout.count; position += step, ++turn) {
    long offset = layout.source_offset;
    long index = layout.index_origin;
    XC_ADD_OFFSETS(layout, 0, position, offset, index);
    const XcWide bits = xc_load_bits(source + offset, layout.from);
    uint misfit = 0;
    const uint draw = layout.rounding == XC_ROUNDING_STOCHASTIC
                          ? xc_rounding_draw(layout.seed, layout.first_draw + index)
                          : 0;
    xc_convert_any(bits, layout.from, layout.to, layout.mode, layout.rounding, draw, &misfit);

    if (layout.is_last_pass) {
      if (misfit == 0) continue;
      report->index = index;
      report->bits.low = bits.low;
      report->bits.high = bits.high;
      return;
    }
    // Now and then, also see whether another work item has found one that comes earlier.
    if (misfit != 0 || turn % 256 == 0) {
      const uint block = (uint)(position >> layout.block_shift);
      const uint first = xc_atomic_min(&report->first_block, misfit != 0 ? block : ~0u);
      if (misfit != 0 || first <= block) return;
    }
  }
}
