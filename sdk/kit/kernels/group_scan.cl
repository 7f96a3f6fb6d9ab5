// Turns each work item's `total` into the combination of its own and all earlier ones, and leaves
// those in the local array `totals`. Work items that are not busy must be the last. It is a macro
// because the dialect cannot pass a local array to a function.
#define XC_SCAN_GROUP(totals, total, item, is_busy)               \
  do {                                                            \
    for (int distance = 1; distance < XC_GROUP; distance *= 2) {  \
      (totals)[item] = (total);                                   \
      xc_barrier();                                               \
      if ((item) >= distance && (is_busy))                        \
        (total) = xc_combine((totals)[(item) - distance], total); \
      xc_barrier();                                               \
    }                                                             \
    (totals)[item] = (total);                                     \
    xc_barrier();                                                 \
  } while (0)
