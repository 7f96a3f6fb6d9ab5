// Finds the misfit with the lowest index, after a kernel has said that there is one. Only 32-bit
// atomics are to be had everywhere, so it runs in three stages: for the index's high half, for its
// low half, and to record the cast that fails there.

XC_KERNEL(XC_GROUP) void xc_search(XC_PARAMETERS) {
  const XcArguments arguments = XC_ARGUMENTS;
  ulong lowest = ~0ul;
  XcMisfit first = {0};
  XC_FOR_EACH_UNIT(number) {
    const XcUnit unit = xc_locate(pass, number);
    _Pragma("unroll 1") for (int i = 0; i < unit.count; ++i) {
      const ulong index = XC_INDEX(XC_ORDER, XC_STRIDED);
      if (index >= lowest) continue;
      const XcMisfit misfit = xc_compute_at(arguments, unit, i).misfit;
      if (misfit.failed == 0) continue;
      lowest = index;
      first = misfit;
    }
  }
  if (first.failed == 0) return;

  if (pass.stage == 0) {
    xc_atomic_min(&finding->index_high, (uint)(lowest >> 32));
  } else if (finding->index_high != (uint)(lowest >> 32)) {
    return;
  } else if (pass.stage == 1) {
    xc_atomic_min(&finding->index_low, (uint)lowest);
  } else if (finding->index_low == (uint)lowest) {
    finding->node = first.node;
    finding->bits = first.bits;
    finding->high_bits = first.high_bits;
  }
}
