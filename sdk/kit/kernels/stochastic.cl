// Any layout, with stochastic rounding. Beside its two offsets, each element has the number of its
// draw, which `draws` gives in the place of the source's offset.

typedef struct {
  XcLayout elements;
  XcLayout draws;
  ulong seed;
} XcStochastic;

XC_KERNEL(XC_GROUP) void copy(XC_COPY_BUFFERS, XcStochastic run) {
  source += run.elements.source_offset;
  destination += run.elements.destination_offset;
  const XcIndex count = (XcIndex)run.elements.count;
  const XcIndex first = (XcIndex)xc_group_id() * (XC_GROUP * XC_STEPS) + (XcIndex)xc_local_id();
  const XcIndex end = count - first < XC_GROUP * XC_STEPS ? count : first + XC_GROUP * XC_STEPS;
  uint misfit = 0;
  for (XcIndex position = first; position < end; position += XC_GROUP) {
    XcIndex from = 0;
    XcIndex to = 0;
    XcIndex number = 0;
    XcIndex unused = 0;
    XC_ADD_OFFSETS(run.elements, 0, position, from, to);
    XC_ADD_OFFSETS(run.draws, 0, position, number, unused);
    const uint draw = xc_rounding_draw(run.seed, run.draws.source_offset + number);
    XC_AT(XcDestination, destination + to) =
        xc_convert_by_draw(XC_AT(const XcSource, source + from), draw, &misfit);
  }
  if (misfit != 0) *failed = 1;
}
