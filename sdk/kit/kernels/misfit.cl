// Finds the first element that a copy refused. A copy kernel only says that there was one, which
// keeps it fast; these two then look, and serve every pair of dtypes, since they seldom have to.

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
  int unused;
  // Innermost first, and in such an order that the index grows with the position.
  struct {
    long extent;
    long source_stride;
    long index_stride;
  } axes[XC_MAX_AXES];
} XcSearch;

XC_FUNCTION ulong xc_load_bits(XC_GLOBAL const uchar* address, int dtype) {
  if (xc_bits(dtype) == 8) return *address;
  if (xc_bits(dtype) == 16) return *(XC_GLOBAL const ushort*)address;
  if (xc_bits(dtype) == 32) return *(XC_GLOBAL const uint*)address;
  return *(XC_GLOBAL const ulong*)address;
}

// Declares `index`, `bits` and `misfit` for the element at a position. See XC_ADD_OFFSETS for why
// it is a macro.
#define XC_EXAMINE(search, position)                               \
  long offset = (search).source_offset;                            \
  long index = (search).index_origin;                              \
  long rest = (position);                                          \
  for (int axis = 0; axis < (search).rank; ++axis) {               \
    const long along = rest % (search).axes[axis].extent;          \
    rest /= (search).axes[axis].extent;                            \
    offset += along * (search).axes[axis].source_stride;           \
    index += along * (search).axes[axis].index_stride;             \
  }                                                                \
  const ulong bits = xc_load_bits(source + offset, (search).from); \
  uint misfit = 0;                                                 \
  xc_convert(bits, (search).from, (search).to, (search).mode, &misfit)

XC_KERNEL(XC_GROUP)
void find_misfit(XC_GLOBAL const uchar* source, XC_GLOBAL XcReport* report, XcSearch search) {
  if (report->failed == 0) return;
  const long items = (long)xc_group_count() * XC_GROUP;
  uint turn = 0;
  for (long position = (long)xc_group_id() * XC_GROUP + xc_local_id(); position < search.count;
       position += items) {
    XC_EXAMINE(search, position);
    const uint block = (uint)(position >> search.block_shift);
    // Now and then, also see whether another work item has found one that comes earlier.
    if (misfit != 0 || ++turn % 256 == 0) {
      const uint first = xc_atomic_min(&report->first_block, misfit != 0 ? block : ~0u);
      if (misfit != 0 || first <= block) return;
    }
  }
}

// Runs as one work item, and leaves the report ready for the next copy.
XC_KERNEL(1)
void report_misfit(XC_GLOBAL const uchar* source, XC_GLOBAL XcReport* report, XcSearch search) {
  const uint first_block = report->first_block;
  report->failed = 0;
  report->first_block = ~0u;
  report->index = -1;
  if (first_block == ~0u) return;
  for (long position = (long)first_block << search.block_shift; position < search.count;
       ++position) {
    XC_EXAMINE(search, position);
    if (misfit != 0) {
      report->index = index;
      report->bits = bits;
      return;
    }
  }
}
