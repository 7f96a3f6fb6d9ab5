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
  XcAxis axes[XC_AXES];  // Innermost first.
} XcLayout;

#if XC_GROUP == 1
// There are seldom enough axes to enter an unrolled loop, which takes long to compile.
#define XC_FOR_EACH_AXIS(axis, first, rank) \
  _Pragma("unroll 1") for (int axis = (first); axis < (rank); ++axis)
#else
// Given an index that is no constant, a compiler for AMD's or Intel's GPUs has each work item copy
// the whole parameter to scratch memory.
#define XC_FOR_EACH_AXIS(axis, first, rank) \
  XC_UNROLL for (int axis = (first); axis < XC_AXES; ++axis) if (axis < (rank))
#endif

// Adds to `from` and `to` the offsets of a position on the axes from `first_axis` outward. It is a
// macro because taking the address of a kernel's parameter can make a compiler copy all of it.
#define XC_ADD_OFFSETS(layout, first_axis, position, from, to)         \
  do {                                                                 \
    XcIndex rest = (position);                                         \
    XC_FOR_EACH_AXIS(axis, first_axis, (int)(layout).rank) {           \
      const XcIndex outer = XC_DIVIDE(rest, (layout).axes[axis]);      \
      const XcIndex along = rest - outer * (layout).axes[axis].extent; \
      (from) += along * (layout).axes[axis].source_stride;             \
      (to) += along * (layout).axes[axis].destination_stride;          \
      rest = outer;                                                    \
    }                                                                  \
  } while (0)
