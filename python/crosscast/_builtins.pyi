# Written by scripts/write_builtins.py.
# ruff: noqa: N802
from ._operators import Expression, Operand

def acos(x: Operand, /) -> Expression:
    """The inverse cosine, in radians."""

def acosh(x: Operand, /) -> Expression:
    """The inverse hyperbolic cosine."""

def acospi(x: Operand, /) -> Expression:
    """`acos(x) / π`."""

def asin(x: Operand, /) -> Expression:
    """The inverse sine, in radians."""

def asinh(x: Operand, /) -> Expression:
    """The inverse hyperbolic sine."""

def asinpi(x: Operand, /) -> Expression:
    """`asin(x) / π`."""

def atan(x: Operand, /) -> Expression:
    """The inverse tangent, in radians."""

def atan2(x: Operand, y: Operand, /) -> Expression:
    """The angle whose tangent is `x / y`, in the quadrant that their signs give."""

def atan2pi(x: Operand, y: Operand, /) -> Expression:
    """`atan2(x, y) / π`."""

def atanh(x: Operand, /) -> Expression:
    """The inverse hyperbolic tangent."""

def atanpi(x: Operand, /) -> Expression:
    """`atan(x) / π`."""

def cbrt(x: Operand, /) -> Expression:
    """The cube root."""

def ceil(x: Operand, /) -> Expression:
    """Rounds up to a whole number."""

def copysign(x: Operand, y: Operand, /) -> Expression:
    """The magnitude of `x` with the sign of `y`."""

def cos(x: Operand, /) -> Expression:
    """The cosine of an angle in radians."""

def cosh(x: Operand, /) -> Expression:
    """The hyperbolic cosine."""

def cospi(x: Operand, /) -> Expression:
    """`cos(π * x)`."""

def erf(x: Operand, /) -> Expression:
    """The error function."""

def erfc(x: Operand, /) -> Expression:
    """`1 - erf(x)`, which keeps its digits for a large `x`."""

def exp(x: Operand, /) -> Expression:
    """e to the power `x`."""

def exp10(x: Operand, /) -> Expression:
    """10 to the power `x`."""

def exp2(x: Operand, /) -> Expression:
    """2 to the power `x`."""

def expm1(x: Operand, /) -> Expression:
    """`exp(x) - 1`, which keeps its digits near zero."""

def fabs(x: Operand, /) -> Expression:
    """The magnitude of a float."""

def fdim(x: Operand, y: Operand, /) -> Expression:
    """`x - y` if that is positive, and else 0."""

def floor(x: Operand, /) -> Expression:
    """Rounds down to a whole number."""

def fma(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`x * y + z`, rounded once."""

def fmax(x: Operand, y: Operand, /) -> Expression:
    """The greater of two floats, ignoring a NaN."""

def fmin(x: Operand, y: Operand, /) -> Expression:
    """The lesser of two floats, ignoring a NaN."""

def fmod(x: Operand, y: Operand, /) -> Expression:
    """The remainder of `x / y`, with the sign of `x`."""

def hypot(x: Operand, y: Operand, /) -> Expression:
    """`sqrt(x * x + y * y)`, with no overflow on the way."""

def ilogb(x: Operand, /) -> Expression:
    """The exponent of a float, as an integer."""

def ldexp(x: Operand, y: Operand, /) -> Expression:
    """`x` times 2 to the power `y`."""

def lgamma(x: Operand, /) -> Expression:
    """The logarithm of the gamma function's magnitude."""

def log(x: Operand, /) -> Expression:
    """The natural logarithm."""

def log10(x: Operand, /) -> Expression:
    """The logarithm to the base 10."""

def log1p(x: Operand, /) -> Expression:
    """`log(1 + x)`, which keeps its digits near zero."""

def log2(x: Operand, /) -> Expression:
    """The logarithm to the base 2."""

def logb(x: Operand, /) -> Expression:
    """The exponent of a float, as a float."""

def mad(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`x * y + z`, rounded once or twice."""

def maxmag(x: Operand, y: Operand, /) -> Expression:
    """The one with the greater magnitude."""

def minmag(x: Operand, y: Operand, /) -> Expression:
    """The one with the lesser magnitude."""

def nan(x: Operand, /) -> Expression:
    """A NaN as wide as the unsigned integer `x`."""

def nextafter(x: Operand, y: Operand, /) -> Expression:
    """The float next to `x`, toward `y`."""

def pow(x: Operand, y: Operand, /) -> Expression:
    """`x` to the power `y`."""

def pown(x: Operand, y: Operand, /) -> Expression:
    """`x` to the power of the integer `y`."""

def powr(x: Operand, y: Operand, /) -> Expression:
    """`x` to the power `y`, for an `x` that is not negative."""

def remainder(x: Operand, y: Operand, /) -> Expression:
    """`x - n * y`, where `n` is the whole number nearest to `x / y`."""

def rint(x: Operand, /) -> Expression:
    """Rounds to the nearest whole number, and a tie to the even one."""

def rootn(x: Operand, y: Operand, /) -> Expression:
    """`x` to the power `1 / y`, for an integer `y`."""

def round(x: Operand, /) -> Expression:
    """Rounds to the nearest whole number, and a tie away from zero."""

def rsqrt(x: Operand, /) -> Expression:
    """`1 / sqrt(x)`."""

def sin(x: Operand, /) -> Expression:
    """The sine of an angle in radians."""

def sinh(x: Operand, /) -> Expression:
    """The hyperbolic sine."""

def sinpi(x: Operand, /) -> Expression:
    """`sin(π * x)`."""

def sqrt(x: Operand, /) -> Expression:
    """The square root."""

def tan(x: Operand, /) -> Expression:
    """The tangent of an angle in radians."""

def tanh(x: Operand, /) -> Expression:
    """The hyperbolic tangent."""

def tanpi(x: Operand, /) -> Expression:
    """`tan(π * x)`."""

def tgamma(x: Operand, /) -> Expression:
    """The gamma function."""

def trunc(x: Operand, /) -> Expression:
    """Rounds toward zero to a whole number."""

def abs(x: Operand, /) -> Expression:
    """The magnitude. That of an integer is unsigned."""

def abs_diff(x: Operand, y: Operand, /) -> Expression:
    """The distance between two integers, which is unsigned."""

def add_sat(x: Operand, y: Operand, /) -> Expression:
    """`x + y`, which stops at the ends of the range."""

def sub_sat(x: Operand, y: Operand, /) -> Expression:
    """`x - y`, which stops at the ends of the range."""

def clz(x: Operand, /) -> Expression:
    """The number of leading zero bits."""

def hadd(x: Operand, y: Operand, /) -> Expression:
    """`(x + y) >> 1`, with no overflow on the way."""

def rhadd(x: Operand, y: Operand, /) -> Expression:
    """`(x + y + 1) >> 1`, with no overflow on the way."""

def mad24(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`x * y + z`, for factors that fit 24 bits."""

def mad_hi(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`mul_hi(x, y) + z`."""

def mad_sat(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`x * y + z`, which stops at the ends of the range."""

def mul_hi(x: Operand, y: Operand, /) -> Expression:
    """The high half of the product."""

def popcount(x: Operand, /) -> Expression:
    """The number of bits that are set."""

def rotate(x: Operand, y: Operand, /) -> Expression:
    """Turns the bits of `x` to the left by `y` places."""

def upsample(x: Operand, y: Operand, /) -> Expression:
    """An integer of twice the width, whose halves are `x`, the high one, and `y`."""

def all(x: Operand, /) -> Expression:
    """Whether every lane of a short vector is negative."""

def any(x: Operand, /) -> Expression:
    """Whether some lane of a short vector is negative."""

def bitselect(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """Each bit from `y` where that of `z` is set, and else from `x`."""

def select(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`y` where `z` is not zero, and else `x`."""

def signbit(x: Operand, /) -> Expression:
    """Whether the sign is negative, as it is for -0."""

def isequal(x: Operand, y: Operand, /) -> Expression:
    """`x == y`."""

def isnotequal(x: Operand, y: Operand, /) -> Expression:
    """`x != y`."""

def isgreater(x: Operand, y: Operand, /) -> Expression:
    """`x > y`."""

def isgreaterequal(x: Operand, y: Operand, /) -> Expression:
    """`x >= y`."""

def isless(x: Operand, y: Operand, /) -> Expression:
    """`x < y`."""

def islessequal(x: Operand, y: Operand, /) -> Expression:
    """`x <= y`."""

def islessgreater(x: Operand, y: Operand, /) -> Expression:
    """Whether the two differ, and neither is NaN."""

def isfinite(x: Operand, /) -> Expression:
    """Whether it is neither infinite nor NaN."""

def isinf(x: Operand, /) -> Expression:
    """Whether it is infinite."""

def isnan(x: Operand, /) -> Expression:
    """Whether it is NaN."""

def isnormal(x: Operand, /) -> Expression:
    """Whether it is finite, and neither zero nor subnormal."""

def isordered(x: Operand, y: Operand, /) -> Expression:
    """Whether neither is NaN."""

def isunordered(x: Operand, y: Operand, /) -> Expression:
    """Whether either is NaN."""

def clamp(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`x`, kept between `y` and `z`."""

def degrees(x: Operand, /) -> Expression:
    """From radians to degrees."""

def radians(x: Operand, /) -> Expression:
    """From degrees to radians."""

def mix(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`x + (y - x) * z`."""

def sign(x: Operand, /) -> Expression:
    """1 or -1. A zero stays as it is, and NaN gives 0."""

def smoothstep(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """Rises smoothly from 0 to 1 as `z` goes from `x` to `y`."""

def step(x: Operand, y: Operand, /) -> Expression:
    """0 if `y` is below `x`, and else 1."""

def cross(x: Operand, y: Operand, /) -> Expression:
    """The cross product of two short vectors of 3 or 4 lanes."""

def dot(x: Operand, y: Operand, /) -> Expression:
    """The sum of the products of two short vectors' lanes."""

def distance(x: Operand, y: Operand, /) -> Expression:
    """`length(x - y)`."""

def length(x: Operand, /) -> Expression:
    """The Euclidean length of a short vector."""

def normalize(x: Operand, /) -> Expression:
    """A short vector divided by its length."""

def fast_distance(x: Operand, y: Operand, /) -> Expression:
    """As `distance`, but perhaps less accurate."""

def fast_length(x: Operand, /) -> Expression:
    """As `length`, but perhaps less accurate."""

def fast_normalize(x: Operand, /) -> Expression:
    """As `normalize`, but perhaps less accurate."""

def shuffle(x: Operand, y: Operand, /) -> Expression:
    """The lanes of `x` that the lanes of `y` number."""

def shuffle2(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """The lanes of `x` and then `y` that the lanes of `z` number."""

def fract(x: Operand, /) -> tuple[Expression, Expression]:
    """`x - floor(x)`, kept below 1, and `floor(x)`."""

def frexp(x: Operand, /) -> tuple[Expression, Expression]:
    """A fraction from 0.5 to below 1, and the power of two that makes it `x`."""

def lgamma_r(x: Operand, /) -> tuple[Expression, Expression]:
    """`lgamma(x)`, and the sign of the gamma function."""

def modf(x: Operand, /) -> tuple[Expression, Expression]:
    """The fractional part and the whole part, each with the sign of `x`."""

def remquo(x: Operand, y: Operand, /) -> tuple[Expression, Expression]:
    """`remainder(x, y)`, and the low bits of the quotient."""

def sincos(x: Operand, /) -> tuple[Expression, Expression]:
    """The sine and the cosine."""

def atomic_add(x: Operand, y: Operand, /) -> Expression:
    """Adds `y` to what `x` points to, and gives the old value."""

def atomic_sub(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, but it subtracts."""

def atomic_xchg(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, but it stores `y`."""

def atomic_min(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, but it keeps the lesser."""

def atomic_max(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, but it keeps the greater."""

def atomic_inc(x: Operand, /) -> Expression:
    """As `atomic_add`, with 1."""

def atomic_dec(x: Operand, /) -> Expression:
    """As `atomic_sub`, with 1."""

def atomic_cmpxchg(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """Stores `z` if `x` points to `y`, and gives the old value."""

def atomic_and(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, with `&`."""

def atomic_or(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, with a bitwise or."""

def atomic_xor(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, with `^`."""

def __popc(x: Operand, /) -> Expression:
    """`popcount` of 32 bits, as an int."""

def __popcll(x: Operand, /) -> Expression:
    """`popcount` of 64 bits, as an int."""

def atomicAdd(x: Operand, y: Operand, /) -> Expression:
    """As `atomic_add`, and for float32 too."""

def atomicSub(x: Operand, y: Operand, /) -> Expression:
    """`atomic_sub`."""

def atomicExch(x: Operand, y: Operand, /) -> Expression:
    """`atomic_xchg`."""

def atomicMin(x: Operand, y: Operand, /) -> Expression:
    """`atomic_min`."""

def atomicMax(x: Operand, y: Operand, /) -> Expression:
    """`atomic_max`."""

def atomicInc(x: Operand, y: Operand, /) -> Expression:
    """Adds 1, or stores 0 if the old value was `y` or more. It gives the old value."""

def atomicDec(x: Operand, y: Operand, /) -> Expression:
    """Subtracts 1, or stores `y` if the old value was 0 or above `y`. It gives that."""

def atomicCAS(x: Operand, y: Operand, z: Operand, /) -> Expression:
    """`atomic_cmpxchg`."""

def atomicAnd(x: Operand, y: Operand, /) -> Expression:
    """`atomic_and`."""

def atomicOr(x: Operand, y: Operand, /) -> Expression:
    """`atomic_or`."""

def atomicXor(x: Operand, y: Operand, /) -> Expression:
    """`atomic_xor`."""
