// What the copy kernels share. The host defines, for each program:
//   XC_FROM, XC_TO, XC_MODE, XC_ROUNDING   the conversion
//   XC_IS_PLAIN               whether xc_convert can do it
//   XcSource, XcDestination   unsigned integers of the two elements' sizes, or XcWide
//   XC_GROUP                  the work items in a group: 1 on a serial target
//   XC_LANES                  the elements that one load or store moves
//   XC_STEPS                  the loads that a work item makes

#define XC_PACK_ALIGNMENT(Type) (XC_LANES == 1 && sizeof(Type) > 8 ? 8 : XC_LANES * sizeof(Type))

typedef struct __attribute__((aligned(XC_PACK_ALIGNMENT(XcSource)))) {
  XcSource lanes[XC_LANES];
} XcSourcePack;

typedef struct __attribute__((aligned(XC_PACK_ALIGNMENT(XcDestination)))) {
  XcDestination lanes[XC_LANES];
} XcDestinationPack;

#define XC_LINE 64  // The bytes of a CPU's cache line.
#define XC_AT(Type, address) (*(XC_GLOBAL Type*)(address))

// The start of every copy kernel's parameters. `failed` is the first field of an XcReport.
#define XC_COPY_BUFFERS                                                                \
  XC_GLOBAL const uchar *XC_RESTRICT source, XC_GLOBAL uchar *XC_RESTRICT destination, \
      XC_GLOBAL uint *XC_RESTRICT failed

XC_FUNCTION XcDestination xc_convert_by_draw(XcSource element, uint draw, uint* misfit) {
#if XC_IS_PLAIN
  return (XcDestination)xc_convert(element, XC_FROM, XC_TO, XC_MODE, misfit);
#else
#if XC_FROM == XC_COMPLEX128
  const XcWide wide = element;
#else
  const XcWide wide = xc_wide(element);
#endif
  const XcWide result = xc_convert_any(wide, XC_FROM, XC_TO, XC_MODE, XC_ROUNDING, draw, misfit);
#if XC_TO == XC_COMPLEX128
  return result;
#else
  return (XcDestination)result.low;
#endif
#endif
}

XC_FUNCTION XcDestination xc_convert_element(XcSource element, uint* misfit) {
  return xc_convert_by_draw(element, 0, misfit);
}

XC_FUNCTION XcDestinationPack xc_convert_pack(XcSourcePack pack, uint* misfit) {
  XcDestinationPack converted;
#if XC_LANES == 1 || !XC_IS_PLAIN
  XC_UNROLL
  for (int lane = 0; lane < XC_LANES; ++lane) {
    converted.lanes[lane] = xc_convert_element(pack.lanes[lane], misfit);
  }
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
