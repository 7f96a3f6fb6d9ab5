// Positions and offsets, which have 64 bits with XC_WIDE. Without it, an axis divides by way of its
// `multiplier` and `shift`: see division.hpp.

#if XC_WIDE
typedef long XcIndex;
#define XC_DIVIDE(position, axis) ((position) / (axis).extent)
#else
typedef int XcIndex;
#define XC_DIVIDE(position, axis) \
  (int)((xc_mul_hi((uint)(position), (axis).multiplier) + (uint)(position)) >> (axis).shift)
#endif
