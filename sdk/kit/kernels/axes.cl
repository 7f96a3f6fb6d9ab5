// From a position in a layout to two offsets.

#if XC_WIDE
typedef struct {
  long extent;
  long source_stride;
  long destination_stride;
} XcAxis;
#else
typedef struct {
  int extent;
  int source_stride;
  int destination_stride;
  uint multiplier;
  uint shift;
  uint unused;
} XcAxis;
#endif

typedef struct {
  long source_offset;
  long destination_offset;
  long count;  // Of positions.
  long rank;
  XcAxis axes[XC_MAX_AXES];  // Innermost first.
} XcLayout;

// There are seldom enough axes to enter an unrolled loop, which takes long to compile.
#define XC_KEEP_ROLLED _Pragma("unroll 1")

// Adds to `from` and `to` the offsets of a position on the axes from `first_axis` outward. It is a
// macro because taking the address of a kernel's parameter can make a compiler copy all of it.
#define XC_ADD_OFFSETS(layout, first_axis, position, from, to)         \
  do {                                                                 \
    XcIndex rest = (position);                                         \
    XC_KEEP_ROLLED                                                     \
    for (int axis = (first_axis); axis < (int)(layout).rank; ++axis) { \
      const XcIndex outer = XC_DIVIDE(rest, (layout).axes[axis]);      \
      const XcIndex along = rest - outer * (layout).axes[axis].extent; \
      (from) += along * (layout).axes[axis].source_stride;             \
      (to) += along * (layout).axes[axis].destination_stride;          \
      rest = outer;                                                    \
    }                                                                  \
  } while (0)
