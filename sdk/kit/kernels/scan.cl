// A scan reads its elements twice and writes them once. Each group takes a tile of XC_TILE
// elements, in runs of XC_RUN. First xc_total_tiles writes each tile's total to `carries`. Once
// those are scanned, in the same way as is asked now, they tell xc_scan what comes before each
// tile.

typedef XcValue XcElement;

#if XC_SEGMENTED
// The scan starts over at each head. That makes an ordinary scan of pairs: a total, and whether a
// head is among its elements. The tiles' totals are such pairs too.
typedef struct {
  XcElement total;
  uint has_head;
} XcPair;

XC_FUNCTION XcPair xc_pair(XcElement total, uint has_head) {
  const XcPair pair = {total, has_head};
  return pair;
}

XC_FUNCTION XcPair xc_combine_pairs(XcPair a, XcPair b) {
  return b.has_head ? b : xc_pair(xc_combine(a.total, b.total), a.has_head);
}

#define XcValue XcPair
#define xc_combine xc_combine_pairs
#define XC_READ(at) xc_pair(source[at], heads[at])
#define XC_CARRY(at) xc_pair(carries[at], 0)
#define XC_ELEMENT_OF(value) (value).total
#define XC_WRITE_TOTAL(at, value) \
  (carries[at] = (value).total, carried_heads[at] = (uchar)(value).has_head)
#else
#define XC_READ(at) source[at]
#define XC_CARRY(at) carries[at]
#define XC_ELEMENT_OF(value) (value)
#define XC_WRITE_TOTAL(at, value) carries[at] = (value)
#endif

typedef struct {
  long source_offset;
  long heads_offset;
  long destination_offset;
  long count;
  long is_exclusive;
} XcScan;

#define XC_PARAMETERS                                                   \
  XC_GLOBAL const uchar *source_bytes, XC_GLOBAL const uchar *heads,    \
      XC_GLOBAL uchar *destination_bytes, XC_GLOBAL XcElement *carries, \
      XC_GLOBAL uchar *carried_heads, XcScan scan

#define XC_FIND_TILE(number)                                                            \
  const long first = (long)(number) * XC_TILE;                                          \
  const int count = scan.count - first < XC_TILE ? (int)(scan.count - first) : XC_TILE; \
  if (XC_SEGMENTED) heads += scan.heads_offset + first;                                 \
  XC_GLOBAL const XcElement* source =                                                   \
      (XC_GLOBAL const XcElement*)(source_bytes + scan.source_offset) + first

#define XC_DESTINATION ((XC_GLOBAL XcElement*)(destination_bytes + scan.destination_offset) + first)

// Where `carries` has what comes before this group's tile; -1 if nothing does.
#define XC_CARRY_AT ((long)xc_group_id() - (scan.is_exclusive ? 0 : 1))

#if XC_SERIAL

// A run does not wait for the one before it, so a CPU works on several at once.
XC_FUNCTION XcValue xc_total(XC_GLOBAL const XcElement* source, XC_GLOBAL const uchar* heads,
                             int count) {
  XcValue total = XC_READ(0);
  int done = 1;
  for (; done + XC_RUN <= count; done += XC_RUN) {
    XcValue run = XC_READ(done);
    XC_UNROLL
    for (int i = 1; i < XC_RUN; ++i) run = xc_combine(run, XC_READ(done + i));
    total = xc_combine(total, run);
  }
  for (; done < count; ++done) total = xc_combine(total, XC_READ(done));
  return total;
}

// Each element is read before its place is written, since the two arrays may be one.
XC_FUNCTION void xc_scan_after(XcValue carry, XC_GLOBAL const XcElement* source,
                               XC_GLOBAL const uchar* heads, XC_GLOBAL XcElement* destination,
                               int done, int count, int is_exclusive) {
  for (; done + XC_RUN <= count; done += XC_RUN) {
    const XcValue before = carry;
    XcValue run = XC_READ(done);
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      if (i > 0) run = xc_combine(run, XC_READ(done + i));
      const XcValue next = xc_combine(before, run);
      destination[done + i] = XC_ELEMENT_OF(is_exclusive ? carry : next);
      carry = next;
    }
  }
  for (; done < count; ++done) {
    const XcValue next = xc_combine(carry, XC_READ(done));
    destination[done] = XC_ELEMENT_OF(is_exclusive ? carry : next);
    carry = next;
  }
}

XC_KERNEL(1) void xc_total_tiles(XC_PARAMETERS) {
  XC_FIND_TILE(xc_group_id());
  const XcValue total = xc_total(source, heads, count);
  XC_WRITE_TOTAL(xc_group_id(), total);
}

XC_KERNEL(1) void xc_scan(XC_PARAMETERS) {
  XC_FIND_TILE(xc_group_id());
  XC_GLOBAL XcElement* destination = XC_DESTINATION;
  const long carry_at = XC_CARRY_AT;
  if (scan.is_exclusive) {
    xc_scan_after(XC_CARRY(carry_at), source, heads, destination, 0, count, 1);
  } else {
    const XcValue carry = carry_at < 0 ? XC_READ(0) : xc_combine(XC_CARRY(carry_at), XC_READ(0));
    destination[0] = XC_ELEMENT_OF(carry);
    xc_scan_after(carry, source, heads, destination, 1, count, 0);
  }
}

#else

// Brings the tile to local memory, where each work item takes the run that starts at `begin`. Then
// `totals` has the combination of all elements up to the end of each run.
#define XC_SCAN_RUNS                                                                           \
  XC_LOCAL XcValue tile[XC_TILE];                                                              \
  XC_LOCAL XcValue totals[XC_GROUP];                                                           \
  const int item = (int)xc_local_id();                                                         \
  const int begin = item * XC_RUN;                                                             \
  XcValue held[XC_RUN];                                                                        \
  if (item < count) {                                                                          \
    /* All the loads come first, so that they are under way together. Past the end, an item */ \
    /* reads its own first element again, since a branch for each would spill `held`. */       \
    XC_UNROLL for (int i = 0; i < XC_RUN; ++i) {                                               \
      const int at = i * XC_GROUP + item;                                                      \
      held[i] = XC_READ(at < count ? at : item);                                               \
    }                                                                                          \
    XC_UNROLL for (int i = 0; i < XC_RUN; ++i) tile[i * XC_GROUP + item] = held[i];            \
  }                                                                                            \
  xc_barrier();                                                                                \
  XcValue total = tile[begin < count ? begin : 0];                                             \
  XC_UNROLL for (int i = 1; i < XC_RUN; ++i) {                                                 \
    if (begin + i < count) total = xc_combine(total, tile[begin + i]);                         \
  }                                                                                            \
  XC_SCAN_GROUP(totals, total, item, begin < count)

XC_KERNEL(XC_GROUP) void xc_total_tiles(XC_PARAMETERS) {
  // From the last tile to the first, so that the scan starts on those that the cache still holds.
  const uint number = xc_group_count() - 1 - xc_group_id();
  XC_FIND_TILE(number);
  XC_SCAN_RUNS;
  if (item == 0) XC_WRITE_TOTAL(number, totals[(count - 1) / XC_RUN]);
}

XC_KERNEL(XC_GROUP) void xc_scan(XC_PARAMETERS) {
  XC_FIND_TILE(xc_group_id());
  XC_SCAN_RUNS;

  if (begin < count) {
    const long carry_at = XC_CARRY_AT;
    const int is_preceded = item > 0 || carry_at >= 0;
    XcValue before = totals[item > 0 ? item - 1 : 0];
    if (carry_at >= 0)
      before = item > 0 ? xc_combine(XC_CARRY(carry_at), before) : XC_CARRY(carry_at);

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

  XC_GLOBAL XcElement* destination = XC_DESTINATION;
  XC_UNROLL
  for (int start = 0; start < XC_TILE; start += XC_GROUP) {
    if (start + item < count) destination[start + item] = XC_ELEMENT_OF(tile[start + item]);
  }
}

#endif
