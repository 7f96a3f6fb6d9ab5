// Finds the scales and the codes of a quantised array in one launch: docs/quantization.md has the
// rules. A team of work items takes a block, and reads it twice, the second time from a cache. The
// host defines:
//   XC_VALUE, XC_CODE, XC_SCALE, XcValue, XcScale   the dtypes, and unsigned integers of their
//   sizes XC_GROUP, XC_TEAM   the work items in a group and in a team, which are powers of two
//   XC_LANES            the elements that one load or store moves
//   XC_SEARCHES         whether to search, for which a team is one work item and a block has 16

typedef struct {
  long value_offset;
  long code_offset;
  long scale_offset;
  long flag_offset;
  long rows;
  long columns;
  long block_rows;
  long block_columns;
  long blocks_down;
  long blocks_across;
  long block_count;
  long steps;  // The blocks that a team takes.
  float tensor_scale;
  float divisor;
  float least_scale;
  float largest_scale;
} XcQuantize;

typedef struct __attribute__((aligned(XC_LANES * sizeof(XcValue)))) {
  XcValue lanes[XC_LANES];
} XcValues;

typedef struct __attribute__((aligned(XC_LANES))) {
  uchar lanes[XC_LANES];
} XcCodes;

XC_FUNCTION float xc_value_of(uint bits, int dtype) {
  return xc_as_float(xc_widen_to_float(bits, dtype));
}

XC_FUNCTION uint xc_saturated(float value, int to, int rounding) {
  uint unused = 0;
  return (uint)xc_convert_rounded(xc_float_bits(value), XC_FLOAT32, to, XC_MODE_SATURATE, rounding,
                                  0, &unused);
}

XC_FUNCTION uint xc_scale_for(uint largest, XcQuantize job) {
  const float wanted = xc_value_of(largest, XC_VALUE) / (job.divisor * job.tensor_scale);
  const float scale = largest == 0                 ? 1.0f
                      : wanted < job.least_scale   ? job.least_scale
                      : wanted > job.largest_scale ? job.largest_scale
                                                   : wanted;
  return xc_saturated(scale, XC_SCALE,
                      XC_SCALE == XC_FLOAT8_E8M0FNU ? XC_ROUNDING_DOWN : XC_ROUNDING_DEFAULT);
}

#if XC_SEARCHES
XC_FUNCTION float xc_squared_error(const float* magnitudes, float step) {
  const float reciprocal = 1.0f / step;
  float sum = 0;
  XC_UNROLL
  for (int k = 0; k < 16; ++k) {
    const float unlimited = magnitudes[k] * reciprocal;
    const float quotient = unlimited < 6.0f ? unlimited : 6.0f;
    // The last bit of this sum is worth one step of float4_e2m1fn, so the addition rounds to a
    // code.
    const float base = quotient < 2.0f ? 4194304.0f : quotient < 4.0f ? 8388608.0f : 16777216.0f;
    const float error = magnitudes[k] - (quotient + base - base) * step;
    sum += error * error;
  }
  return sum;
}

XC_FUNCTION uint xc_best_scale(XC_GLOBAL const XcValue* block, uint first, XcQuantize job) {
  const float unit =
      xc_as_float(0x7F000000u - (xc_float_bits(job.tensor_scale) & XC_FLOAT32_INFINITY));
  const int largest = (int)xc_saturated(job.largest_scale, XC_SCALE, XC_ROUNDING_DEFAULT);
  float magnitudes[16];
  XC_UNROLL
  for (int k = 0; k < 16; ++k)
    magnitudes[k] = xc_as_float(xc_widen_to_float(block[k], XC_VALUE) & 0x7FFFFFFFu) * unit;
  uint best = first;
  float least =
      xc_squared_error(magnitudes, xc_value_of(first, XC_SCALE) * job.tensor_scale * unit) *
      xc_as_float(XC_SEARCH_MARGIN);
  _Pragma("unroll 1") for (int offset = XC_FIRST_OFFSET; offset <= XC_LAST_OFFSET;
                           offset += offset == -1 ? 2 : 1) {
    const int moved = (int)first + offset;
    const uint code = moved < 1 ? 1 : moved > largest ? largest : moved;
    const float error =
        xc_squared_error(magnitudes, xc_value_of(code, XC_SCALE) * job.tensor_scale * unit);
    best = error < least ? code : best;
    least = error < least ? error : least;
  }
  return best;
}
#endif

// The members of a team take a block's packs in turn. `at` is the position of one's first element.
#define XC_FOR_EACH_PACK(at)                                               \
  for (int row = member / across; row < height; row += XC_TEAM / across)   \
    for (long at = first + row * job.columns + member % across * XC_LANES, \
              end = first + row * job.columns + width;                     \
         at < end; at += across * XC_LANES)

XC_KERNEL(XC_GROUP)
void xc_quantize(XC_GLOBAL const uchar* XC_RESTRICT value_bytes, XC_GLOBAL uchar* XC_RESTRICT codes,
                 XC_GLOBAL uchar* XC_RESTRICT scales, XC_GLOBAL uchar* XC_RESTRICT is_finite,
                 XcQuantize job) {
  XC_GLOBAL const XcValue* values = (XC_GLOBAL const XcValue*)(value_bytes + job.value_offset);
  const int member = (int)xc_local_id() % XC_TEAM;
  const int across = XC_TEAM > 16 && job.block_rows > 1 ? 16 : XC_TEAM;  // The members in one row.
#if XC_TEAM > 1
  XC_LOCAL uint shared[XC_GROUP];
#endif

  for (long step = 0; step < job.steps; ++step) {
    const long block =
        ((long)xc_group_id() * job.steps + step) * (XC_GROUP / XC_TEAM) + xc_local_id() / XC_TEAM;
    const long band = job.blocks_across == job.block_count ? 0 : block / job.blocks_across;
    const long plane = band < job.blocks_down ? 0 : band / job.blocks_down;
    const long top = (band - plane * job.blocks_down) * job.block_rows;
    const long left = (block - band * job.blocks_across) * job.block_columns;
    const long first = (plane * job.rows + top) * job.columns + left;
    const long width =
        job.columns - left < job.block_columns ? job.columns - left : job.block_columns;
    const long rest = block < job.block_count ? job.rows - top : 0;
    const long height = rest < job.block_rows ? rest : job.block_rows;

    // As integers, magnitudes keep their order, with infinity and then NaN above the rest.
    uint largest = 0;
    XC_FOR_EACH_PACK(at) {
      const XcValues pack = *(XC_GLOBAL const XcValues*)(values + at);
      XC_UNROLL
      for (int lane = 0; lane < XC_LANES; ++lane) {
        const uint magnitude = pack.lanes[lane] & ((1u << (xc_bits(XC_VALUE) - 1)) - 1);
        largest = magnitude > largest ? magnitude : largest;
      }
    }
#if XC_TEAM > 1
    XC_UNROLL
    for (int distance = 1; distance < XC_TEAM; distance *= 2) {
      shared[xc_local_id()] = largest;
      xc_barrier();
      const uint other = shared[xc_local_id() ^ distance];
      largest = other > largest ? other : largest;
      xc_barrier();
    }
#endif

    uint stored = xc_scale_for(largest, job);
#if XC_SEARCHES
    if (height > 0) stored = xc_best_scale(values + first, stored, job);
#endif
    if (member == 0 && height > 0) {
      ((XC_GLOBAL XcScale*)(scales + job.scale_offset))[block] = (XcScale)stored;
      if (largest > (uint)xc_max_bits(XC_VALUE)) is_finite[job.flag_offset] = 0;
    }
    const float scale = xc_value_of(stored, XC_SCALE) * job.tensor_scale;
    XC_FOR_EACH_PACK(at) {
      const XcValues pack = *(XC_GLOBAL const XcValues*)(values + at);
      XcCodes results;
      XC_UNROLL
      for (int lane = 0; lane < XC_LANES; ++lane) {
        results.lanes[lane] =
            (uchar)xc_saturated(xc_value_of(pack.lanes[lane], XC_VALUE) / scale, XC_CODE,
                                xc_is_float(XC_CODE) ? XC_ROUNDING_DEFAULT : XC_ROUNDING_NEAREST);
      }
      *(XC_GLOBAL XcCodes*)(codes + job.code_offset + at) = results;
    }
  }
}
