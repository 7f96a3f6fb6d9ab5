// Computes each position and stores its results.

#define XC_STORE(variable, k, Type, form) XC_ELEMENT(k, Type, form) = outputs.variable;
#define XC_STORE_PACK(variable, k, Type, form)                                                   \
  if (form == XC_DENSE) {                                                                        \
    XC_DEFINE_PACK(Type);                                                                        \
    XcPack pack;                                                                                 \
    XC_UNROLL for (int i = 0; i < XC_UNIT; ++i) pack.lanes[i] = outputs[i].variable;             \
    *(XC_GLOBAL XcPack*)(arguments.memory[k] + unit.at[k]) = pack;                               \
  } else {                                                                                       \
    XC_UNROLL for (int i = 0; i < XC_UNIT; ++i) XC_ELEMENT(k, Type, form) = outputs[i].variable; \
  }

#define XC_NARROW_PAIRS(variable, dtype)                                                     \
  XC_UNROLL for (int i = 0; i < XC_UNIT; i += 2) {                                           \
    const uint pair =                                                                        \
        xc_narrow_pair(outputs[i].variable##_ready, outputs[i + 1].variable##_ready, dtype); \
    outputs[i].variable = pair;                                                              \
    outputs[i + 1].variable = pair >> 8 * xc_size(dtype);                                    \
  }

XC_KERNEL(XC_GROUP) void xc_evaluate(XC_PARAMETERS) {
  const XcArguments arguments = XC_ARGUMENTS;
  uint failed = 0;
  XC_FOR_EACH_UNIT(number) {
    const XcUnit unit = xc_locate(pass, number);
#if XC_PACKS
    if (unit.count == XC_UNIT) {
      XcOutputs outputs[XC_UNIT];
      xc_compute_pack(arguments, unit, outputs);
      XC_NARROWS(XC_NARROW_PAIRS)
      XC_STORES(XC_STORE_PACK)
      XC_UNROLL
      for (int i = 0; i < XC_UNIT; ++i) failed |= outputs[i].misfit.failed;
      continue;
    }
#endif
    XC_VECTORIZE
    for (int i = 0; i < unit.count; ++i) {
      const XcOutputs outputs = xc_compute_at(arguments, unit, i);
      XC_STORES(XC_STORE)
      failed |= outputs.misfit.failed;
    }
  }
  if (failed != 0) finding->failed = 1;
}
