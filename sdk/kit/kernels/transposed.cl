// A layout whose two sides are densest along different axes. A group reads a tile along the one,
// converts it into local memory, and writes it along the other.
//
// Axis 0 gives a tile's XC_COLUMNS and is the destination's densest; axis 1 gives its XC_ROWS. With
// more than one lane, those are contiguous on their side, and their extents are whole packs. The
// exception is a short axis that the tile covers, if the other axis carries on where it ends: a
// pack of four then holds one pixel of three channels, and the start of the next.

#if XC_GROUP == 1 && (XC_ROWS <= 4 || XC_COLUMNS <= 4)
#define XC_FEW (XC_ROWS < XC_COLUMNS ? XC_ROWS : XC_COLUMNS)

// `from` and `to` step along the long axis, and the other two along the short one.
XC_FUNCTION void xc_copy_pixels(XC_GLOBAL const uchar* source, XC_GLOBAL uchar* destination,
                                int count, long from, long to, long from_channel, long to_channel,
                                uint* misfit) {
  _Pragma("clang loop vectorize(assume_safety)") for (long pixel = 0; pixel < count; ++pixel) {
    XC_UNROLL
    for (int channel = 0; channel < XC_FEW; ++channel) {
      XC_AT(XcDestination, destination + pixel * to + channel * to_channel) = xc_convert_element(
          XC_AT(const XcSource, source + pixel * from + channel * from_channel), misfit);
    }
  }
}

// Where neither side has gaps, the strides are constants, and a CPU's compiler shuffles vectors.
XC_FUNCTION void xc_transpose_tile(XC_GLOBAL const uchar* source, XC_GLOBAL uchar* destination,
                                   XcAxis columns, XcAxis rows, int width, int height,
                                   uint* misfit) {
  const long in = sizeof(XcSource), out = sizeof(XcDestination);
  const int splits = XC_ROWS == XC_FEW;
  const XcAxis many = splits ? columns : rows;
  const XcAxis few = splits ? rows : columns;
  const int is_gapless =
      rows.source_stride == in && columns.destination_stride == out &&
      (splits ? many.source_stride == XC_FEW * in : many.destination_stride == XC_FEW * out);
  if (!is_gapless) {
    xc_copy_pixels(source, destination, splits ? width : height, many.source_stride,
                   many.destination_stride, few.source_stride, few.destination_stride, misfit);
  } else if (splits) {
    xc_copy_pixels(source, destination, width, XC_FEW * in, out, in, few.destination_stride,
                   misfit);
  } else {
    xc_copy_pixels(source, destination, height, in, XC_FEW * out, few.source_stride, out, misfit);
  }
}
#elif XC_GROUP == 1
// A CPU's way with a tile: plain loops, the first of which its compiler vectorises.
XC_FUNCTION void xc_transpose_tile(XC_GLOBAL const uchar* source, XC_GLOBAL uchar* destination,
                                   XcAxis columns, XcAxis rows, int width, int height,
                                   uint* misfit) {
  XcDestination tile[XC_COLUMNS][XC_ROWS];
  for (int column = 0; column < width; ++column) {
    XC_GLOBAL const uchar* from = source + column * columns.source_stride;
    if (rows.source_stride == (XcIndex)sizeof(XcSource)) {
#if XC_HAS_STREAMING
      for (int ahead = 0; ahead < XC_ROWS * (int)sizeof(XcSource); ahead += XC_LINE) {
        xc_prefetch((const void*)((ulong)from + 8 * (long)columns.source_stride + ahead));
      }
#endif
      for (int row = 0; row < height; ++row) {
        tile[column][row] = xc_convert_element(((XC_GLOBAL const XcSource*)from)[row], misfit);
      }
    } else {
      for (int row = 0; row < height; ++row) {
        tile[column][row] =
            xc_convert_element(XC_AT(const XcSource, from + row * rows.source_stride), misfit);
      }
    }
  }

  for (int row = 0; row < height; ++row) {
    XC_GLOBAL uchar* to = destination + row * rows.destination_stride;
#if XC_STREAMS && XC_HAS_STREAMING
    if (width == XC_COLUMNS && columns.destination_stride == (XcIndex)sizeof(XcDestination) &&
        (ulong)to % XC_LINE == 0) {
      XcDestination run[XC_COLUMNS] __attribute__((aligned(XC_LINE)));
      // Plain loads are faster than the gathers that a compiler would make of them.
      _Pragma("clang loop vectorize(disable)") for (int column = 0; column < XC_COLUMNS; ++column) {
        run[column] = tile[column][row];
      }
      for (int line = 0; line < (int)sizeof(run); line += XC_LINE) {
        xc_stream_line((const uchar*)run + line, to + line);
      }
      continue;
    }
#endif
    for (int column = 0; column < width; ++column) {
      XC_AT(XcDestination, to + column * columns.destination_stride) = tile[column][row];
    }
  }
#if XC_STREAMS && XC_HAS_STREAMING
  xc_finish_streaming();
#endif
}
#endif

XC_KERNEL(XC_GROUP) void copy(XC_COPY_BUFFERS, XcLayout layout) {
  const XcAxis columns = layout.axes[0];
  const XcAxis rows = layout.axes[1];
  const uint tiles_across = (uint)((columns.extent + XC_COLUMNS - 1) / XC_COLUMNS);
  const uint tiles_down = (uint)((rows.extent + XC_ROWS - 1) / XC_ROWS);
  const XcIndex left = (XcIndex)(xc_group_id() % tiles_across) * XC_COLUMNS;
  const XcIndex top = (XcIndex)(xc_group_id() / tiles_across % tiles_down) * XC_ROWS;
  const int width = columns.extent - left < XC_COLUMNS ? (int)(columns.extent - left) : XC_COLUMNS;
  const int height = rows.extent - top < XC_ROWS ? (int)(rows.extent - top) : XC_ROWS;

  XcIndex from = left * columns.source_stride + top * rows.source_stride;
  XcIndex to = left * columns.destination_stride + top * rows.destination_stride;
  XC_ADD_OFFSETS(layout, 2, (XcIndex)(xc_group_id() / tiles_across / tiles_down), from, to);
  source += layout.source_offset + from;
  destination += layout.destination_offset + to;
  uint misfit = 0;

#if XC_GROUP == 1
  xc_transpose_tile(source, destination, columns, rows, width, height, &misfit);
#else
  // An odd number of columns spreads each of them over the banks of local memory.
  XC_LOCAL XcDestination tile[XC_ROWS][XC_COLUMNS | 1];
  XC_UNROLL
  for (uint start = 0; start < XC_ROWS * XC_COLUMNS; start += XC_GROUP * XC_LANES) {
    const uint first = start + xc_local_id() * XC_LANES;
    const int column = (int)(first / XC_ROWS);
    const int row = (int)(first % XC_ROWS);
    // Past the edge, load the first pack again: without a branch, the loads are under way together.
    const XcIndex offset = column < width && row < height
                               ? column * columns.source_stride + row * rows.source_stride
                               : 0;
    const XcDestinationPack converted = xc_convert_pack(xc_load_pack(source + offset), &misfit);
    if (start + XC_GROUP * XC_LANES > XC_ROWS * XC_COLUMNS && column >= XC_COLUMNS) continue;
    XC_UNROLL
    for (uint lane = 0; lane < XC_LANES; ++lane) {
      tile[(first + lane) % XC_ROWS][(first + lane) / XC_ROWS] = converted.lanes[lane];
    }
  }
  xc_barrier();

  for (uint first = xc_local_id() * XC_LANES; first < (uint)height * XC_COLUMNS;
       first += XC_GROUP * XC_LANES) {
    const int row = (int)(first / XC_COLUMNS);
    const int column = (int)(first % XC_COLUMNS);
    if (column >= width) continue;
    XcDestinationPack converted;
    XC_UNROLL
    for (uint lane = 0; lane < XC_LANES; ++lane) {
      converted.lanes[lane] = tile[(first + lane) / XC_COLUMNS][(first + lane) % XC_COLUMNS];
    }
    XC_AT(XcDestinationPack, destination + (column * columns.destination_stride +
                                            row * rows.destination_stride)) = converted;
  }
#endif
  if (misfit != 0) *failed = 1;
}
