// A stable merge sort, for a comparator. Each launch of xc_merge doubles the length of the sorted
// runs, and each work item writes XC_CHUNK of its results.

// How far a merge has come: the next key of each of its two runs.
typedef struct {
  long left;
  long right;
} XcCut;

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
}

#define XC_MOVE(from, to)       \
  sorted_keys[to] = keys[from]; \
  if (XC_HAS_PAYLOAD) sorted_payloads[to] = XC_PAYLOAD(from)

// It is arithmetic so that it does not become a branch, which no CPU could predict.
#define XC_CHOOSE(is_first, first, second) ((second) + (-(is_first) & ((first) - (second))))

XC_KERNEL(XC_GROUP) void xc_merge(XC_SORT_BUFFERS, XcSortPass pass) {
  XC_FIND_ARRAYS;
  const long width = 1l << pass.number;  // Of the sorted runs.
  long to = ((long)xc_group_id() * XC_GROUP + xc_local_id()) * XC_CHUNK;
  const long end = xc_smaller(to + XC_CHUNK, pass.count);

  while (to < end) {
    const long start = to & -(2 * width);
    const long middle = xc_smaller(start + width, pass.count);
    XcCut low = {start, middle};
    XcCut high = {middle, xc_smaller(middle + width, pass.count)};
    xc_find_chunk(keys, width, to - start, &low, &high);

    for (; low.left < high.left && low.right < high.right; ++to) {
      const long takes_right = xc_precedes(keys[low.right], keys[low.left]) ? 1 : 0;
      XC_MOVE(XC_CHOOSE(takes_right, low.right, low.left), to);
      low.left += 1 - takes_right;
      low.right += takes_right;
    }
    const int is_left = low.left < high.left;
    const long stop = is_left ? high.left : high.right;
    for (long from = is_left ? low.left : low.right; from < stop; ++from, ++to) {
      XC_MOVE(from, to);
    }
  }
}
