// A scan reads its elements twice and writes them once. Each group takes a tile of XC_TILE
// elements, in runs of XC_RUN. First xc_total_tiles writes each tile's total to `carries`. Once
// those are scanned, in the same way as is asked now, they tell xc_scan what comes before each
// tile.

typedef struct {
  long source_offset;
  long destination_offset;
  long count;
  long is_exclusive;
} XcScan;

#define XC_PARAMETERS                                                      \
  XC_GLOBAL const uchar *source_bytes, XC_GLOBAL uchar *destination_bytes, \
      XC_GLOBAL XcValue *carries, XcScan scan

#define XC_FIND_TILE(number)                                                            \
  const long first = (long)(number) * XC_TILE;                                          \
  const int count = scan.count - first < XC_TILE ? (int)(scan.count - first) : XC_TILE; \
  XC_GLOBAL const XcValue* source =                                                     \
      (XC_GLOBAL const XcValue*)(source_bytes + scan.source_offset) + first

#define XC_DESTINATION ((XC_GLOBAL XcValue*)(destination_bytes + scan.destination_offset) + first)

// Where `carries` has what comes before this group's tile; -1 if nothing does.
#define XC_CARRY_AT ((long)xc_group_id() - (scan.is_exclusive ? 0 : 1))

#if XC_SERIAL

// A run does not wait for the one before it, so a CPU works on several at once.
XC_FUNCTION XcValue xc_total(XC_GLOBAL const XcValue* source, int count) {
  XcValue total = source[0];
  int done = 1;
  for (; done + XC_RUN <= count; done += XC_RUN) {
    XcValue run = source[done];
    XC_UNROLL
    for (int i = 1; i < XC_RUN; ++i) run = xc_combine(run, source[done + i]);
    total = xc_combine(total, run);
  }
  for (; done < count; ++done) total = xc_combine(total, source[done]);
  return total;
}

// Each element is read before its place is written, since the two arrays may be one.
XC_FUNCTION void xc_scan_after(XcValue carry, XC_GLOBAL const XcValue* source,
                               XC_GLOBAL XcValue* destination, int count, int is_exclusive) {
  int done = 0;
  for (; done + XC_RUN <= count; done += XC_RUN) {
    const XcValue before = carry;
    XcValue run = source[done];
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      if (i > 0) run = xc_combine(run, source[done + i]);
      const XcValue next = xc_combine(before, run);
      destination[done + i] = is_exclusive ? carry : next;
      carry = next;
    }
  }
  for (; done < count; ++done) {
    const XcValue next = xc_combine(carry, source[done]);
    destination[done] = is_exclusive ? carry : next;
    carry = next;
  }
}

XC_KERNEL(1) void xc_total_tiles(XC_PARAMETERS) {
  XC_FIND_TILE(xc_group_id());
  carries[xc_group_id()] = xc_total(source, count);
}

XC_KERNEL(1) void xc_scan(XC_PARAMETERS) {
  XC_FIND_TILE(xc_group_id());
  XC_GLOBAL XcValue* destination = XC_DESTINATION;
  const long carry_at = XC_CARRY_AT;
  if (scan.is_exclusive) {
    xc_scan_after(carries[carry_at], source, destination, count, 1);
  } else {
    const XcValue carry = carry_at < 0 ? source[0] : xc_combine(carries[carry_at], source[0]);
    destination[0] = carry;
    xc_scan_after(carry, source + 1, destination + 1, count - 1, 0);
  }
}

#else

// Brings the tile to local memory, where each work item takes the run that starts at `begin`. Then
// `totals` has the combination of all elements up to the end of each run.
#define XC_SCAN_RUNS                                                              \
  XC_LOCAL XcValue tile[XC_TILE];                                                 \
  XC_LOCAL XcValue totals[XC_GROUP];                                              \
  const int item = (int)xc_local_id();                                            \
  const int begin = item * XC_RUN;                                                \
  /* All the loads come first, so that they are under way together. */            \
  XcValue held[XC_RUN] = {0};                                                     \
  XC_UNROLL for (int i = 0; i < XC_RUN; ++i) {                                    \
    if (i * XC_GROUP + item < count) held[i] = source[i * XC_GROUP + item];       \
  }                                                                               \
  XC_UNROLL for (int i = 0; i < XC_RUN; ++i) tile[i * XC_GROUP + item] = held[i]; \
  xc_barrier();                                                                   \
  XcValue total = tile[begin];                                                    \
  XC_UNROLL for (int i = 1; i < XC_RUN; ++i) {                                    \
    if (begin + i < count) total = xc_combine(total, tile[begin + i]);            \
  }                                                                               \
  XC_SCAN_GROUP(totals, total, item, begin < count)

XC_KERNEL(XC_GROUP) void xc_total_tiles(XC_PARAMETERS) {
  // From the last tile to the first, so that the scan starts on those that the cache still holds.
  const uint number = xc_group_count() - 1 - xc_group_id();
  XC_FIND_TILE(number);
  XC_SCAN_RUNS;
  if (item == 0) carries[number] = totals[(count - 1) / XC_RUN];
}

XC_KERNEL(XC_GROUP) void xc_scan(XC_PARAMETERS) {
  XC_FIND_TILE(xc_group_id());
  XC_SCAN_RUNS;

  if (begin < count) {
    const long carry_at = XC_CARRY_AT;
    const int is_preceded = item > 0 || carry_at >= 0;
    XcValue before = totals[item > 0 ? item - 1 : 0];
    if (carry_at >= 0)
      before = item > 0 ? xc_combine(carries[carry_at], before) : carries[carry_at];

    XcValue previous = before;
    XcValue run = tile[begin];
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      if (begin + i >= count) continue;
      if (i > 0) run = xc_combine(run, tile[begin + i]);
      const XcValue next = is_preceded ? xc_combine(before, run) : run;
      tile[begin + i] = scan.is_exclusive ? previous : next;
      previous = next;
    }
  }
  xc_barrier();

  XC_GLOBAL XcValue* destination = XC_DESTINATION;
  XC_UNROLL
  for (int start = 0; start < XC_TILE; start += XC_GROUP) {
    if (start + item < count) destination[start + item] = tile[start + item];
  }
}

#endif
