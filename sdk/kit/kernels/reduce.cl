// Combines the values of each group's positions into one, in an order that the layout alone
// decides. A combiner has no identity, so each partial result starts as a first value.

#if XC_SERIAL

XC_KERNEL(1) void xc_reduce(XC_PARAMETERS) {
  const XcArguments arguments = XC_ARGUMENTS;
  uint failed = 0;
  // Units are laid end to end over these, and start over when the next does not fit.
  XcValue partials[XC_UNIT];
  int filled = 0;
  int next = 0;
  XC_FOR_EACH_UNIT(number) {
    const XcUnit unit = xc_locate(pass, number);
    if (next + unit.count > XC_UNIT) next = 0;
    const int taken = filled - next < unit.count ? filled - next : unit.count;
    XC_VECTORIZE
    for (int i = 0; i < taken; ++i) {
      const XcOutputs outputs = xc_compute_at(arguments, unit, i);
      partials[next + i] = xc_combine(partials[next + i], outputs.value);
      failed |= outputs.misfit.failed;
    }
    XC_VECTORIZE
    for (int i = taken; i < unit.count; ++i) {
      const XcOutputs outputs = xc_compute_at(arguments, unit, i);
      partials[next + i] = outputs.value;
      failed |= outputs.misfit.failed;
    }
    next += unit.count;
    if (next > filled) filled = next;
  }

  for (; filled > 1; filled -= filled / 2) {
    const int kept = filled - filled / 2;
    XC_VECTORIZE
    for (int i = 0; i < filled / 2; ++i) partials[i] = xc_combine(partials[i], partials[kept + i]);
  }
  ((XC_GLOBAL XcValue*)output)[xc_group_id()] = partials[0];
  if (failed != 0) finding->failed = 1;
}

#else

// Adds the outputs at the place `i` of a unit to `total`.
#define XC_TAKE(outputs)                                                 \
  total = i == 0 ? (outputs).value : xc_combine(total, (outputs).value); \
  failed |= (outputs).misfit.failed

XC_KERNEL(XC_GROUP) void xc_reduce(XC_PARAMETERS) {
  XC_LOCAL XcValue partials[XC_GROUP];
  const XcArguments arguments = XC_ARGUMENTS;
  const int item = (int)xc_local_id();
  uint failed = 0;
  XcValue own = {0};
  XC_FOR_EACH_UNIT(number) {
    const XcUnit unit = xc_locate(pass, number);
    XcValue total = {0};
#if XC_PACKS
    if (unit.count == XC_UNIT) {
      XcOutputs outputs[XC_UNIT];
      xc_compute_pack(arguments, unit, outputs);
      XC_UNROLL
      for (int i = 0; i < XC_UNIT; ++i) {
        XC_TAKE(outputs[i]);
      }
    } else
#endif
    {
      XC_VECTORIZE
      for (int i = 0; i < unit.count; ++i) {
        const XcOutputs outputs = xc_compute_at(arguments, unit, i);
        XC_TAKE(outputs);
      }
    }
    own = step == 0 ? total : xc_combine(own, total);
  }
  partials[item] = own;

  const XcIndex busy = (XcIndex)pass.unit_count - XC_GROUP_START;  // Or more, if all items are.
  for (int distance = XC_GROUP / 2; distance > 0; distance /= 2) {
    xc_barrier();
    if (item < distance && item + distance < busy) {
      partials[item] = xc_combine(partials[item], partials[item + distance]);
    }
  }
  if (item == 0) ((XC_GLOBAL XcValue*)output)[xc_group_id()] = partials[0];
  if (failed != 0) finding->failed = 1;
}

#endif
