// What the copy kernels share. The host defines, for each program:
//   XC_FROM, XC_TO, XC_MODE   the conversion
//   XcSource, XcDestination   unsigned integers of the two elements' sizes
//   XC_GROUP                  the work items in a group: 1 on a serial target
//   XC_LANES                  the elements that one load or store moves
//   XC_STEPS                  the loads that a work item makes

typedef struct __attribute__((aligned(XC_LANES * sizeof(XcSource)))) {
  XcSource lanes[XC_LANES];
} XcSourcePack;

typedef struct __attribute__((aligned(XC_LANES * sizeof(XcDestination)))) {
  XcDestination lanes[XC_LANES];
} XcDestinationPack;

#define XC_LINE 64  // The bytes of a CPU's cache line.
#define XC_AT(Type, address) (*(XC_GLOBAL Type*)(address))

// The start of every copy kernel's parameters. `failed` is the first field of an XcReport.
#define XC_COPY_BUFFERS                                                                \
  XC_GLOBAL const uchar *XC_RESTRICT source, XC_GLOBAL uchar *XC_RESTRICT destination, \
      XC_GLOBAL uint *XC_RESTRICT failed

XC_FUNCTION XcDestination xc_convert_element(XcSource element, uint* misfit) {
  return (XcDestination)xc_convert(element, XC_FROM, XC_TO, XC_MODE, misfit);
}

XC_FUNCTION XcDestinationPack xc_convert_pack(XcSourcePack pack, uint* misfit) {
  XcDestinationPack converted;
#if XC_LANES == 1
  converted.lanes[0] = xc_convert_element(pack.lanes[0], misfit);
#else
  XC_UNROLL
  for (int lane = 0; lane < XC_LANES; lane += 2) {
    ulong first = pack.lanes[lane];
    ulong second = pack.lanes[lane + 1];
    xc_convert_pair(&first, &second, XC_FROM, XC_TO, XC_MODE, misfit);
    converted.lanes[lane] = (XcDestination)first;
    converted.lanes[lane + 1] = (XcDestination)second;
  }
#endif
  return converted;
}

// Loads a pack, which with XC_BROADCASTS is one element over and over.
XC_FUNCTION XcSourcePack xc_load_pack(XC_GLOBAL const uchar* address) {
#if XC_BROADCASTS
  XcSourcePack pack;
  XC_UNROLL
  for (int lane = 0; lane < XC_LANES; ++lane) pack.lanes[lane] = XC_AT(const XcSource, address);
  return pack;
#else
  return XC_AT(const XcSourcePack, address);
#endif
}
