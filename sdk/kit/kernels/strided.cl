// Any layout. A position is a pack, so with more than one lane the rows are contiguous or
// broadcast.

XC_KERNEL(XC_GROUP) void copy(XC_COPY_BUFFERS, XcLayout layout) {
  source += layout.source_offset;
  destination += layout.destination_offset;
  const XcIndex count = (XcIndex)layout.count;
  const XcIndex first = (XcIndex)xc_group_id() * (XC_GROUP * XC_STEPS) + (XcIndex)xc_local_id();
  uint misfit = 0;

#if XC_GROUP == 1
  // Row by row, so that only the start of each needs a division.
  const XcAxis inner = layout.axes[0];
  const XcIndex end = count - first < XC_STEPS ? count : first + XC_STEPS;
  for (XcIndex position = first; position < end;) {
    const XcIndex row = XC_DIVIDE(position, inner);
    XcIndex column = position - row * inner.extent;
    XcIndex from = 0;
    XcIndex to = 0;
    XC_ADD_OFFSETS(layout, 1, row, from, to);
    for (; column < inner.extent && position < end; ++column, ++position) {
      XC_AT(XcDestinationPack, destination + (to + column * inner.destination_stride)) =
          xc_convert_pack(xc_load_pack(source + (from + column * inner.source_stride)), &misfit);
    }
  }
#else
  // All the loads come first, so that they are under way together.
  XcSourcePack packs[XC_STEPS];
  XcIndex targets[XC_STEPS];
  XC_UNROLL
  for (int step = 0; step < XC_STEPS; ++step) {
    // Past the end, load the last pack again rather than branch.
    const XcIndex position = first + step * XC_GROUP;
    XcIndex from = 0;
    targets[step] = 0;
    XC_ADD_OFFSETS(layout, 0, position < count ? position : count - 1, from, targets[step]);
    packs[step] = xc_load_pack(source + from);
  }
  XC_UNROLL
  for (int step = 0; step < XC_STEPS; ++step) {
    if (first + step * XC_GROUP < count) {
      XC_AT(XcDestinationPack, destination + targets[step]) = xc_convert_pack(packs[step], &misfit);
    }
  }
#endif
  if (misfit != 0) *failed = 1;
}
