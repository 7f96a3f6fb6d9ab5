// Puts each position's value in its place in the last operand. The places are distinct, or else
// with XC_ADDS the values are 32-bit integers that are added atomically, whose order makes no
// difference. If XC_BINS is not zero it holds all the places, and each group first adds up its own
// share.

#define XC_PLACE_COUNT ((int)pass.settings[0])

XC_KERNEL(XC_GROUP) void xc_scatter_values(XC_PARAMETERS) {
  const XcArguments arguments = XC_ARGUMENTS;
  XC_GLOBAL XcValue* elements = (XC_GLOBAL XcValue*)arguments.memory[XC_OPERAND_COUNT - 1];
#if XC_BINS
  XC_LOCAL uint bins[XC_BINS];
  for (int bin = (int)xc_local_id(); bin < XC_PLACE_COUNT; bin += XC_GROUP) bins[bin] = 0;
  xc_barrier();
#endif

  uint failed = 0;
  XC_FOR_EACH_UNIT(number) {
    const XcUnit unit = xc_locate(pass, number);
    for (int i = 0; i < unit.count; ++i) {
      const XcOutputs outputs = xc_compute_at(arguments, unit, i);
      failed |= outputs.misfit.failed;
      if (outputs.misfit.failed != 0 || outputs.place < 0) continue;
#if XC_BINS && XC_SERIAL
      bins[outputs.place] += (uint)outputs.value;
#elif XC_BINS
      xc_local_atomic_add(&bins[outputs.place], (uint)outputs.value);
#elif XC_ADDS
      atomic_add(elements + outputs.place, outputs.value);
#else
      elements[outputs.place] = outputs.value;
#endif
    }
  }

#if XC_BINS
  xc_barrier();
  for (int bin = (int)xc_local_id(); bin < XC_PLACE_COUNT; bin += XC_GROUP) {
    if (bins[bin] != 0) atomic_add(elements + bin, (XcValue)bins[bin]);
  }
#endif
  if (failed != 0) finding->failed = 1;
}
