// A stable radix sort, with a pass for each byte of the keys' ranks, from the lowest. Each group
// has a share of the keys, and xc_count writes how many of them have each digit. The counts are in
// the order of digits and then of groups, so once they are scanned they tell xc_scatter where each
// group's keys go. A group that is alone needs neither step.

#define XC_DIGITS 256

#define XC_FIND_SHARE                                          \
  const long begin = (long)xc_group_id() * pass.share;         \
  const long end = xc_smaller(begin + pass.share, pass.count); \
  const int shift = 8 * (int)pass.number

XC_FUNCTION uint xc_digit(XcKey key, int shift) {
  return (uint)(xc_rank(key) >> shift) % XC_DIGITS;
}

XC_FUNCTION long xc_count_at(int digit) { return (long)digit * xc_group_count() + xc_group_id(); }

// Where this group's first key with the digit goes.
XC_FUNCTION XcPosition xc_first_place(XC_GLOBAL const XcPosition* scanned_counts, int digit) {
  const long at = xc_count_at(digit);
  return at == 0 ? 0 : scanned_counts[at - 1];
}

#if XC_SERIAL

XC_FUNCTION void xc_count_digits(XC_GLOBAL const XcKey* keys, long begin, long end, int shift,
                                 XcPosition* counters) {
  for (int digit = 0; digit < XC_DIGITS; ++digit) counters[digit] = 0;
  for (long at = begin; at < end; ++at) ++counters[xc_digit(keys[at], shift)];
}

XC_KERNEL(1) void xc_count(XC_SORT_BUFFERS, XC_GLOBAL XcPosition* counts, XcSortPass pass) {
  XC_FIND_ARRAYS;
  XC_FIND_SHARE;
  XcPosition counters[XC_DIGITS];
  xc_count_digits(keys, begin, end, shift, counters);
  for (int digit = 0; digit < XC_DIGITS; ++digit) counts[xc_count_at(digit)] = counters[digit];
}

XC_KERNEL(1) void xc_scatter(XC_SORT_BUFFERS, XC_GLOBAL const XcPosition* counts, XcSortPass pass) {
  XC_FIND_ARRAYS;
  XC_FIND_SHARE;
  XcPosition places[XC_DIGITS];
  if (xc_group_count() > 1) {
    for (int digit = 0; digit < XC_DIGITS; ++digit) places[digit] = xc_first_place(counts, digit);
  } else {
    xc_count_digits(keys, begin, end, shift, places);
    XcPosition total = 0;
    for (int digit = 0; digit < XC_DIGITS; ++digit) {
      total += places[digit];
      places[digit] = total - places[digit];
    }
  }
  for (long at = begin; at < end; ++at) {
    const XcKey key = keys[at];
    const XcPosition place = places[xc_digit(key, shift)]++;
    sorted_keys[place] = key;
    if (XC_HAS_PAYLOAD) sorted_payloads[place] = XC_PAYLOAD(at);
  }
}

#else

// A group has a work item for each digit. It takes a tile at a time, XC_RUN keys for each work
// item.
#define XC_TILE (XC_GROUP * XC_RUN)
#define XC_WARP 32
#define XC_WARPS (XC_GROUP / XC_WARP)

// Neighbours count in different copies, since they would wait for one another at an equal digit.
#define XC_COPIES 8

XC_KERNEL(XC_GROUP) void xc_count(XC_SORT_BUFFERS, XC_GLOBAL XcPosition* counts, XcSortPass pass) {
  XC_LOCAL uint counters[XC_DIGITS][XC_COPIES];
  XC_FIND_ARRAYS;
  XC_FIND_SHARE;
  const int item = (int)xc_local_id();
  for (int copy = 0; copy < XC_COPIES; ++copy) counters[item][copy] = 0;
  xc_barrier();

  for (long first = begin; first < end; first += XC_TILE) {
    const int count = (int)xc_smaller(end - first, XC_TILE);
    XC_GLOBAL const XcKey* from = keys + first + item;
    XcKey held[XC_RUN];
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) held[i] = i * XC_GROUP + item < count ? from[i * XC_GROUP] : 0;
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      if (i * XC_GROUP + item >= count) continue;
      xc_local_atomic_add(&counters[xc_digit(held[i], shift)][item % XC_COPIES], 1u);
    }
  }
  xc_barrier();

  uint total = 0;
  for (int copy = 0; copy < XC_COPIES; ++copy) total += counters[item][copy];
  counts[xc_count_at(item)] = total;
}

#if XC_HAS_WARPS
// A bit for each work item of the warp that has this digit.
XC_FUNCTION uint xc_peers(uint digit) {
  uint peers = ~0u;
  XC_UNROLL
  for (uint bit = 1; bit < XC_DIGITS; bit *= 2) {
    const uint voters = xc_ballot((digit & bit) != 0);
    peers &= (digit & bit) != 0 ? voters : ~voters;
  }
  return peers;
}
#else
// Any 32 work items then act as a warp, and vote in local memory.
#define xc_warp_barrier xc_barrier
#endif

// Sorts each tile in local memory, so that the keys of one digit leave side by side.
//
// Each warp takes a chunk of the tile, 32 keys at a step, and numbers the keys of each digit as
// it meets them. A key's place in the tile is its number, plus the keys with a lower digit, plus
// those that earlier warps have with the same one.
XC_KERNEL(XC_GROUP)
void xc_scatter(XC_SORT_BUFFERS, XC_GLOBAL const XcPosition* counts, XcSortPass pass) {
  XC_LOCAL union {
    XcKey keys[XC_TILE];
    XcPayload payloads[XC_TILE];
    uint votes[XC_WARPS][XC_DIGITS];
  } tile;
  XC_LOCAL uint counters[XC_WARPS][XC_DIGITS];
  XC_LOCAL uint totals[XC_DIGITS];
  XC_LOCAL XcPosition shifts[XC_DIGITS];  // From a place in the tile to one in the result.
  XC_FIND_ARRAYS;
  XC_FIND_SHARE;
  const int item = (int)xc_local_id();
  const int warp = item / XC_WARP;
  const uint lane_bit = 1u << item % XC_WARP;
  const int own = warp * XC_WARP * XC_RUN + item % XC_WARP;  // Where its first key is in a tile.
  const int is_alone = xc_group_count() == 1;                // Then there is only one tile.
  XcPosition next = is_alone ? 0 : xc_first_place(counts, item);

  for (long first = begin; first < end; first += XC_TILE) {
    const int count = (int)xc_smaller(end - first, XC_TILE);
    XC_GLOBAL const XcKey* from = keys + first + own;
    XcKey held[XC_RUN];
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) held[i] = own + i * XC_WARP < count ? from[i * XC_WARP] : 0;
    XC_UNROLL
    for (int other = 0; other < XC_WARPS; ++other) {
      counters[other][item] = 0;
#if !XC_HAS_WARPS
      tile.votes[other][item] = 0;
#endif
    }
    xc_barrier();

    uint places[XC_RUN];  // At first, a key's number and then its digit in the lowest byte.
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      // What lies past the end takes the highest digit, and so stays at the end.
      const uint digit = own + i * XC_WARP < count ? xc_digit(held[i], shift) : XC_DIGITS - 1;
#if XC_HAS_WARPS
      const uint peers = xc_peers(digit);
#else
      xc_local_atomic_add(&tile.votes[warp][digit], lane_bit);
      xc_warp_barrier();
      const uint peers = tile.votes[warp][digit];
#endif
      const uint number = counters[warp][digit] + popcount(peers & (lane_bit - 1));
      places[i] = number * XC_DIGITS + digit;
      xc_warp_barrier();
      const int is_last_peer = (peers ^ lane_bit) < lane_bit;
      if (is_last_peer) counters[warp][digit] = number + 1;
#if !XC_HAS_WARPS
      if (is_last_peer) tile.votes[warp][digit] = 0;
#endif
      xc_warp_barrier();
    }
    xc_barrier();

    // Each work item turns its digit's counters into the places where each warp's keys start.
    uint of_digit = 0;
    XC_UNROLL
    for (int other = 0; other < XC_WARPS; ++other) of_digit += counters[other][item];
    uint start = of_digit;
    XC_SCAN_GROUP(totals, start, item, 1);
    start -= of_digit;
    shifts[item] = is_alone ? 0 : next - start;
    next += of_digit;
    XC_UNROLL
    for (int other = 0; other < XC_WARPS; ++other) {
      const uint of_warp = counters[other][item];
      counters[other][item] = start;
      start += of_warp;
    }
    xc_barrier();

    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      places[i] = counters[warp][places[i] % XC_DIGITS] + places[i] / XC_DIGITS;
      tile.keys[places[i]] = held[i];
    }
#if XC_HAS_PAYLOAD
    XcPayload carried[XC_RUN];
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      carried[i] = own + i * XC_WARP < count ? XC_PAYLOAD(first + own + i * XC_WARP) : 0;
    }
#endif
    xc_barrier();

    XcPosition targets[XC_RUN];
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      const int place = i * XC_GROUP + item;
      const XcKey key = tile.keys[place];
      targets[i] = shifts[xc_digit(key, shift)] + place;
      if (place < count) sorted_keys[targets[i]] = key;
    }
    xc_barrier();

#if XC_HAS_PAYLOAD
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) tile.payloads[places[i]] = carried[i];
    xc_barrier();
    XC_UNROLL
    for (int i = 0; i < XC_RUN; ++i) {
      const int place = i * XC_GROUP + item;
      if (place < count) sorted_payloads[targets[i]] = tile.payloads[place];
    }
    xc_barrier();
#endif
  }
}

#endif
