// A stable merge sort. Each launch of xc_merge doubles the length of the sorted runs, and each work
// item writes XC_CHUNK of its results. With XC_HAS_VALUES the keys take their first positions
// along, by which xc_gather then moves the values.

#ifdef XC_KEY_DTYPE
// The default order, as an unsigned number: both zeros are equal, and every NaN is last.
XC_FUNCTION XcKey xc_rank(XcKey bits) {
  const XcKey sign = (XcKey)((XcKey)1 << (8 * sizeof(XcKey) - 1));
  if (XC_KEY_DTYPE == XC_BOOL) return bits != 0;
  if (!xc_is_float(XC_KEY_DTYPE)) return xc_is_signed(XC_KEY_DTYPE) ? bits ^ sign : bits;
  const XcKey magnitude = bits & (sign - 1);
  const XcKey highest = (XcKey)(xc_max_bits(XC_KEY_DTYPE) + xc_has_infinity(XC_KEY_DTYPE));
  const XcKey rank = bits == magnitude ? sign + magnitude : sign - magnitude;
  return magnitude > highest ? (XcKey) ~(XcKey)0 : rank;
}
#define xc_precedes(a, b) (xc_rank(a) < xc_rank(b))
#endif

typedef struct {
  long source_offset;
  long destination_offset;
  long count;
  long width;  // Of the sorted runs: a power of two.
} XcMerge;

// How far a merge has come: the next key of each of its two runs.
typedef struct {
  long left;
  long right;
} XcCut;

XC_FUNCTION long xc_smaller(long a, long b) { return a < b ? a : b; }

// Where a merge that goes from `low` to `high` stands after `taken` keys.
XC_FUNCTION XcCut xc_cut(XC_GLOBAL const XcKey* keys, XcCut low, XcCut high, long taken) {
  long least = taken - xc_smaller(taken, high.right - low.right);
  long most = xc_smaller(taken, high.left - low.left);
  while (least < most) {
    const long middle = (least + most) >> 1;
    if (xc_precedes(keys[low.right + taken - 1 - middle], keys[low.left + middle])) {
      most = middle;
    } else {
      least = middle + 1;
    }
  }
  const XcCut cut = {low.left + least, low.right + taken - least};
  return cut;
}

// Narrows a merge of two runs of `width` keys to the chunk that starts `skipped` results in.
XC_FUNCTION void xc_find_chunk(XC_GLOBAL const XcKey* keys, long width, long skipped, XcCut* low,
                               XcCut* high) {
#define XC_LENGTH (high->left - low->left + high->right - low->right)
#ifdef XC_KEY_DTYPE
  if (2 * width <= XC_CHUNK) return;
  *high = xc_cut(keys, *low, *high, xc_smaller(skipped + XC_CHUNK, XC_LENGTH));
  *low = xc_cut(keys, *low, *high, skipped);
#else
  // By halves, so that all work items agree on their borders even if the comparator is no order.
  for (long size = width; size >= XC_CHUNK; size /= 2) {
    if (size >= XC_LENGTH) continue;
    const XcCut cut = xc_cut(keys, *low, *high, size);
    if ((skipped & size) != 0) {
      *low = cut;
    } else {
      *high = cut;
    }
  }
#endif
}

#define XC_MOVE(from, to)  \
  merged[to] = keys[from]; \
  if (XC_HAS_VALUES) merged_positions[to] = merge.width == 1 ? (XcPosition)(from) : positions[from]

// It is arithmetic so that it does not become a branch, which no CPU could predict.
#define XC_CHOOSE(is_first, first, second) ((second) + (-(is_first) & ((first) - (second))))

#define XC_TAKE_LOWEST()                                                         \
  const long takes_right = xc_precedes(keys[low.right], keys[low.left]) ? 1 : 0; \
  XC_MOVE(XC_CHOOSE(takes_right, low.right, low.left), to);                      \
  low.left += 1 - takes_right;                                                   \
  low.right += takes_right;                                                      \
  ++to

XC_KERNEL(XC_GROUP)
void xc_merge(XC_GLOBAL const uchar* XC_RESTRICT source, XC_GLOBAL uchar* XC_RESTRICT destination,
              XC_GLOBAL const XcPosition* XC_RESTRICT positions,
              XC_GLOBAL XcPosition* XC_RESTRICT merged_positions, XcMerge merge) {
  XC_GLOBAL const XcKey* keys = (XC_GLOBAL const XcKey*)(source + merge.source_offset);
  XC_GLOBAL XcKey* merged = (XC_GLOBAL XcKey*)(destination + merge.destination_offset);
  long to = ((long)xc_group_id() * XC_GROUP + xc_local_id()) * XC_CHUNK;
  const long end = xc_smaller(to + XC_CHUNK, merge.count);

  while (to < end) {
    const long start = to & -(2 * merge.width);
    const long middle = xc_smaller(start + merge.width, merge.count);
    XcCut low = {start, middle};
    XcCut high = {middle, xc_smaller(middle + merge.width, merge.count)};
    xc_find_chunk(keys, merge.width, to - start, &low, &high);

    const long next = to + (high.left - low.left) + (high.right - low.right);

#if XC_SERIAL && defined(XC_KEY_DTYPE)
    // From both ends at once, which a CPU overlaps. So many steps cannot pass the end of either
    // run.
    long top = next;
    for (long steps = xc_smaller(high.left - low.left, high.right - low.right); steps > 0;
         --steps) {
      XC_TAKE_LOWEST();
      const long takes_left = xc_precedes(keys[high.right - 1], keys[high.left - 1]) ? 1 : 0;
      --top;
      XC_MOVE(XC_CHOOSE(takes_left, high.left, high.right) - 1, top);
      high.left -= takes_left;
      high.right -= 1 - takes_left;
    }
#endif
    while (low.left < high.left && low.right < high.right) {
      XC_TAKE_LOWEST();
    }
    const int is_left = low.left < high.left;
    const long stop = is_left ? high.left : high.right;
    for (long from = is_left ? low.left : low.right; from < stop; ++from, ++to) {
      XC_MOVE(from, to);
    }
    to = next;
  }
}

typedef struct {
  long source_offset;
  long destination_offset;
  long word_count;
  long words_per_value;
} XcGather;

XC_KERNEL(XC_GROUP)
void xc_gather(XC_GLOBAL const uchar* source, XC_GLOBAL uchar* destination,
               XC_GLOBAL const XcPosition* positions, XcGather gather) {
  XC_GLOBAL const XcWord* values = (XC_GLOBAL const XcWord*)(source + gather.source_offset);
  XC_GLOBAL XcWord* sorted = (XC_GLOBAL XcWord*)(destination + gather.destination_offset);
  const long first = (long)xc_group_id() * XC_GROUP * XC_CHUNK;
  const long end = xc_smaller(first + XC_GROUP * XC_CHUNK, gather.word_count);
  for (long word = first + xc_local_id(); word < end; word += XC_GROUP) {
    const long row = gather.words_per_value == 1 ? word : word / gather.words_per_value;
    sorted[word] = values[word + ((long)positions[row] - row) * gather.words_per_value];
  }
}
