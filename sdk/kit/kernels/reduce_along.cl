// Reduces some axes. The units that share their results make a run. A task combines a part of one
// run, by itself and in an order that the layout alone decides. Where runs have several parts, the
// host reduces the parts' results in turn. The last operand takes the results.
//
// With XC_FOLDS_ROWS the reduced axes are the innermost, and a unit gives one value. Otherwise they
// are the outermost, and each position of a unit has a result of its own.

#define XC_RUNS ((XcIndex)pass.settings[0])
#define XC_PARTS ((XcIndex)pass.settings[1])
#define XC_PART_STRIDE pass.settings[2]
#define XC_TASKS_PER_ITEM ((XcIndex)pass.settings[3])
#define XC_RESULTS (XC_OPERAND_COUNT - 1)
#define XC_CHAIN 16  // The most values that are combined one after another.

#if XC_SERIAL
#define XC_LENGTH(unit) (unit).count
#define XC_EACH XC_VECTORIZE
#else
// The host sees to whole units, so that these arrays stay in registers.
#define XC_LENGTH(unit) XC_UNIT
#define XC_EACH XC_UNROLL
#endif
#define XC_WIDTH_OF(unit) (XC_FOLDS_ROWS ? 1 : XC_LENGTH(unit))

XC_FUNCTION void xc_values_of(XcArguments arguments, XcUnit unit, XcValue* values, uint* failed) {
#if XC_PACKS
  XcOutputs outputs[XC_UNIT];
  xc_compute_pack(arguments, unit, outputs);
  XC_UNROLL
  for (int i = 0; i < XC_UNIT; ++i) {
    values[i] = outputs[i].value;
    *failed |= outputs[i].misfit.failed;
    if (XC_FOLDS_ROWS && i > 0) values[0] = xc_combine(values[0], values[i]);
  }
#else
  uint any = 0;
  XC_EACH
  for (int i = 0; i < XC_LENGTH(unit); ++i) {
    const XcOutputs outputs = xc_compute_at(arguments, unit, i);
    values[i] = outputs.value;
    any |= outputs.misfit.failed;
  }
  *failed |= any;
#if XC_SERIAL && XC_FOLDS_ROWS
  for (int filled = unit.count; filled > 1; filled -= filled / 2) {
    const int kept = filled - filled / 2;
    XC_EACH
    for (int i = 0; i < filled / 2; ++i) values[i] = xc_combine(values[i], values[kept + i]);
  }
#endif
#endif
}

#define XC_TAKE(totals, values, is_first)                                      \
  if (is_first) {                                                              \
    XC_EACH for (int i = 0; i < XC_WIDTH_OF(unit); ++i) totals[i] = values[i]; \
  } else {                                                                     \
    XC_EACH for (int i = 0; i < XC_WIDTH_OF(unit); ++i) totals[i] =            \
        xc_combine(totals[i], values[i]);                                      \
  }

XC_KERNEL(XC_GROUP) void xc_reduce_along(XC_PARAMETERS) {
  const XcArguments arguments = XC_ARGUMENTS;
  const XcIndex run_length = (XcIndex)pass.unit_count / XC_RUNS;
  const XcIndex first_task =
      ((XcIndex)xc_group_id() * XC_GROUP + (XcIndex)xc_local_id()) * XC_TASKS_PER_ITEM;
  uint failed = 0;
  for (XcIndex task = first_task;
       task < first_task + XC_TASKS_PER_ITEM && task < XC_RUNS * XC_PARTS; ++task) {
    const XcIndex run = XC_FOLDS_ROWS ? task / XC_PARTS : task % XC_RUNS;
    const XcIndex part = XC_FOLDS_ROWS ? task % XC_PARTS : task / XC_RUNS;
    // A CPU's part is of neighbours. A GPU's parts take turns, so that work items read side by
    // side.
    const XcIndex stride = XC_SERIAL ? 1 : XC_PARTS;
    XcIndex member = XC_SERIAL ? part * (XcIndex)pass.steps : part;

    XcUnit unit = {{0}};
    XcValue totals[XC_FOLDS_ROWS ? 1 : XC_UNIT];
    for (int start = 0; start < pass.steps && member < run_length; start += XC_CHAIN) {
      XcValue chain[XC_FOLDS_ROWS ? 1 : XC_UNIT];
      for (int step = 0; step < XC_CHAIN && member < run_length; ++step, member += stride) {
        XcValue values[XC_UNIT];
        unit = xc_locate(pass, XC_FOLDS_ROWS ? run * run_length + member : member * XC_RUNS + run);
        xc_values_of(arguments, unit, values, &failed);
        XC_TAKE(chain, values, step == 0)
      }
      XC_TAKE(totals, chain, start == 0)
    }

    XC_GLOBAL uchar* results =
        arguments.memory[XC_RESULTS] + unit.at[XC_RESULTS] + part * XC_PART_STRIDE;
    XC_EACH
    for (int i = 0; i < XC_WIDTH_OF(unit); ++i) {
      *(XC_GLOBAL XcValue*)(results + i * XC_STEP(XC_RESULTS, XcValue, XC_STRIDED)) = totals[i];
    }
  }
  if (failed != 0) finding->failed = 1;
}
