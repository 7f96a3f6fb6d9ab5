// Scans one tile of XC_TILE elements for each group, in runs of XC_RUN. With `wants_totals` it only
// writes each tile's total to `carries`. Else `carries` holds those totals, scanned in the same way
// as is asked now, which says what comes before each tile.

typedef struct {
  long source_offset;
  long destination_offset;
  long count;
  int is_exclusive;
  int wants_totals;
} XcScan;

#define XC_PARAMETERS                                                      \
  XC_GLOBAL const uchar *source_bytes, XC_GLOBAL uchar *destination_bytes, \
      XC_GLOBAL XcValue *carries, XcScan scan

#define XC_FIND_TILE                                                                              \
  const long first = (long)xc_group_id() * XC_TILE;                                               \
  const int count = scan.count - first < XC_TILE ? (int)(scan.count - first) : XC_TILE;           \
  XC_GLOBAL const XcValue* source =                                                               \
      (XC_GLOBAL const XcValue*)(source_bytes + scan.source_offset) + first;                      \
  XC_GLOBAL XcValue* destination =                                                                \
      (XC_GLOBAL XcValue*)(destination_bytes + scan.destination_offset) + first;                  \
  const long carry_at = (long)xc_group_id() - (scan.is_exclusive ? 0 : 1) /* -1 if there is none. \
                                                                           */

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

XC_KERNEL(1) void xc_scan(XC_PARAMETERS) {
  XC_FIND_TILE;
  if (scan.wants_totals) {
    carries[xc_group_id()] = xc_total(source, count);
  } else if (scan.is_exclusive) {
    xc_scan_after(carries[carry_at], source, destination, count, 1);
  } else {
    const XcValue carry = carry_at < 0 ? source[0] : xc_combine(carries[carry_at], source[0]);
    destination[0] = carry;
    xc_scan_after(carry, source + 1, destination + 1, count - 1, 0);
  }
}

#else

XC_KERNEL(XC_GROUP) void xc_scan(XC_PARAMETERS) {
  XC_LOCAL XcValue tile[XC_TILE];
  XC_LOCAL XcValue totals[XC_GROUP];
  XC_FIND_TILE;
  const int item = (int)xc_local_id();
  for (int i = item; i < count; i += XC_GROUP) tile[i] = source[i];
  xc_barrier();

  // Each work item scans a run of its own, and then they scan the runs' totals together.
  const int begin = item * XC_RUN;
  const int end = begin + XC_RUN < count ? begin + XC_RUN : count;
  XcValue total = {0};
  for (int i = begin; i < end; ++i) {
    total = i == begin ? tile[i] : xc_combine(total, tile[i]);
    tile[i] = total;
  }
  for (int distance = 1; distance < XC_GROUP; distance *= 2) {
    totals[item] = total;
    xc_barrier();
    if (item >= distance && begin < count) total = xc_combine(totals[item - distance], total);
    xc_barrier();
  }
  totals[item] = total;
  xc_barrier();

  if (scan.wants_totals) {
    if (item == 0) carries[xc_group_id()] = totals[(count - 1) / XC_RUN];
    return;
  }
  for (int i = item; i < count; i += XC_GROUP) {
    const int last = scan.is_exclusive ? i - 1 : i;
    if (last < 0) {
      destination[i] = carries[carry_at];
      continue;
    }
    XcValue value = tile[last];
    if (last >= XC_RUN) value = xc_combine(totals[last / XC_RUN - 1], value);
    destination[i] = carry_at < 0 ? value : xc_combine(carries[carry_at], value);
  }
}

#endif
