// Finds the first element that a copy refused. A copy kernel only says that there was one, which
// keeps it fast; this one then looks, and serves every pair of dtypes, since it seldom has to.

typedef struct {
  uint failed;
  uint first_block;  // The lowest block of positions with a misfit; all ones if none.
  long index;        // -1 if there was no misfit.
  ulong bits;
} XcReport;

typedef struct {
  long source_offset;
  long index_origin;
  long count;
  int rank;
  int block_shift;  // Positions count in blocks, since only 32-bit atomics are to be had
                    // everywhere.
  int from;
  int to;
  int mode;
  int is_last_pass;
  // Innermost first, and in such an order that the index grows with the position. The index stands
  // in the place of the destination.
  XcAxis axes[XC_AXES];
} XcSearch;

XC_FUNCTION ulong xc_load_bits(XC_GLOBAL const uchar* address, int dtype) {
  if (xc_bits(dtype) == 8) return *address;
  if (xc_bits(dtype) == 16) return *(XC_GLOBAL const ushort*)address;
  if (xc_bits(dtype) == 32) return *(XC_GLOBAL const uint*)address;
  return *(XC_GLOBAL const ulong*)address;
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
    const ulong bits = xc_load_bits(source + offset, layout.from);
    uint misfit = 0;
    xc_convert(bits, layout.from, layout.to, layout.mode, &misfit);

    if (layout.is_last_pass) {
      if (misfit == 0) continue;
      report->index = index;
      report->bits = bits;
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
