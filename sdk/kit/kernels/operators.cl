// The operators of expressions, on variables of the type T. W is a type in which arithmetic on T
// cannot overflow: an unsigned one for an integer, and else T itself.

#define XC_IS_MINUS_ONE(T, a) ((T) - 1 < 0 && (a) == (T) - 1)
#define XC_SHIFT_COUNT(T, count) ((int)(count) & (8 * (int)sizeof(T) - 1))

#define xc_add(T, W, a, b) (T)((W)(a) + (W)(b))
#define xc_subtract(T, W, a, b) (T)((W)(a) - (W)(b))
#define xc_multiply(T, W, a, b) (T)((W)(a) * (W)(b))
#define xc_negate(T, W, a) (T)(-(W)(a))
#define xc_divide_floats(T, W, a, b) ((a) / (b))
#define xc_divide(T, W, a, b) \
  (T)((b) == 0 ? 0 : XC_IS_MINUS_ONE(T, b) ? xc_negate(T, W, a) : (a) / (b))
#define xc_modulo(T, W, a, b) (T)((b) == 0 || XC_IS_MINUS_ONE(T, b) ? 0 : (a) % (b))
#define xc_equal(T, W, a, b) ((a) == (b))
#define xc_not_equal(T, W, a, b) ((a) != (b))
#define xc_less(T, W, a, b) ((a) < (b))
#define xc_less_equal(T, W, a, b) ((a) <= (b))
#define xc_bit_and(T, W, a, b) (T)((a) & (b))
#define xc_bit_or(T, W, a, b) (T)((a) | (b))
#define xc_bit_xor(T, W, a, b) (T)((a) ^ (b))
#define xc_bit_not(T, W, a) (T)(~(a))
#define xc_shift_left(T, W, a, count) (T)((W)(a) << XC_SHIFT_COUNT(T, count))
#define xc_shift_right(T, W, a, count) (T)((a) >> XC_SHIFT_COUNT(T, count))
#define xc_where(T, W, condition, yes, no) ((condition) ? (yes) : (no))

// For reductions: NaN if either is.
#define xc_least(T, W, a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define xc_greatest(T, W, a, b) ((a) > (b) || (a) != (a) ? (a) : (b))
