// What the sorts share. Each pass moves the keys from one array to another. With XC_HAS_PAYLOAD,
// each key takes an XcPayload along: its value or, with XC_GATHERS, its first position, by which
// xc_gather moves the values at the end.

typedef struct {
  long source_offset;
  long destination_offset;
  long payload_source_offset;
  long payload_destination_offset;
  long count;
  long number;  // Of the pass, from zero.
  long share;   // The keys of one group, in a radix sort.
} XcSortPass;

#define XC_SORT_BUFFERS                                                                \
  XC_GLOBAL const uchar *XC_RESTRICT source, XC_GLOBAL uchar *XC_RESTRICT destination, \
      XC_GLOBAL const uchar *XC_RESTRICT payload_source,                               \
      XC_GLOBAL uchar *XC_RESTRICT payload_destination

#define XC_FIND_ARRAYS                                                                      \
  XC_GLOBAL const XcKey* keys = (XC_GLOBAL const XcKey*)(source + pass.source_offset);      \
  XC_GLOBAL XcKey* sorted_keys = (XC_GLOBAL XcKey*)(destination + pass.destination_offset); \
  XC_GLOBAL const XcPayload* payloads =                                                     \
      (XC_GLOBAL const XcPayload*)(payload_source + pass.payload_source_offset);            \
  XC_GLOBAL XcPayload* sorted_payloads =                                                    \
      (XC_GLOBAL XcPayload*)(payload_destination + pass.payload_destination_offset)

#define XC_PAYLOAD(position) \
  (XC_GATHERS && pass.number == 0 ? (XcPayload)(position) : payloads[position])

XC_FUNCTION long xc_smaller(long a, long b) { return a < b ? a : b; }

#ifdef XC_KEY_DTYPE
// The default order, as an unsigned number: both zeros are equal, and every NaN is last.
XC_FUNCTION XcKey xc_ascending_rank(XcKey bits) {
  const XcKey sign = (XcKey)((XcKey)1 << (8 * sizeof(XcKey) - 1));
  if (XC_KEY_DTYPE == XC_BOOL) return bits != 0;
  if (!xc_is_float(XC_KEY_DTYPE)) return xc_is_signed(XC_KEY_DTYPE) ? bits ^ sign : bits;
  const XcKey magnitude = bits & (sign - 1);
  const XcKey highest = (XcKey)(xc_max_bits(XC_KEY_DTYPE) + xc_has_infinity(XC_KEY_DTYPE));
  const XcKey rank = bits == magnitude ? sign + magnitude : sign - magnitude;
  return magnitude > highest ? (XcKey) ~(XcKey)0 : rank;
}

#define xc_rank(key) (XcKey)(XC_DESCENDS ? ~xc_ascending_rank(key) : xc_ascending_rank(key))
#define xc_precedes(a, b) (xc_rank(a) < xc_rank(b))
#endif

#if XC_GATHERS
typedef struct {
  long source_offset;
  long destination_offset;
  long word_count;
  long words_per_value;
} XcGather;

XC_KERNEL(XC_GROUP)
void xc_gather(XC_GLOBAL const uchar* source, XC_GLOBAL uchar* destination,
               XC_GLOBAL const XcPayload* positions, XcGather gather) {
  XC_GLOBAL const XcWord* values = (XC_GLOBAL const XcWord*)(source + gather.source_offset);
  XC_GLOBAL XcWord* sorted = (XC_GLOBAL XcWord*)(destination + gather.destination_offset);
  const long first = (long)xc_group_id() * XC_GROUP * XC_CHUNK;
  const long end = xc_smaller(first + XC_GROUP * XC_CHUNK, gather.word_count);
  for (long word = first + xc_local_id(); word < end; word += XC_GROUP) {
    const long row = gather.words_per_value == 1 ? word : word / gather.words_per_value;
    sorted[word] = values[word + ((long)positions[row] - row) * gather.words_per_value];
  }
}
#endif
