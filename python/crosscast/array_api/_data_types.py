"""The dtypes, their limits and promotion, and conversion."""

from __future__ import annotations

from dataclasses import dataclass

from .. import _core
from .._copying import asarray
from .._dtypes import BUILT_IN, DTypeLike, comparable_name, is_dtype, name_of, numpy_dtype
from .._errors import InvalidInputError
from .._operators import cast, where
from ._array import Array, array_of
from ._operands import ArrayLike, beside, is_integral

#: The default dtypes for floats, and for integers and indices.
DEFAULT_FLOAT, DEFAULT_INTEGER = comparable_name("float64"), comparable_name("int64")
#: For each of the standard's kinds, NumPy's letters for the dtypes of that kind.
_KINDS = {
    "bool": ("b",),
    "signed integer": ("i",),
    "unsigned integer": ("u",),
    "integral": ("i", "u"),
    "real floating": ("f",),
    "complex floating": ("c",),
    "numeric": ("i", "u", "f", "c"),
}


def dtype_of(thing: ArrayLike | DTypeLike) -> str:
    """The proper name of a dtype, or of an array's."""
    if isinstance(thing, _core.Array | _core.Expression):
        return comparable_name(thing._dtype)
    name = name_of(thing)
    is_from_plugin = "." in name
    return comparable_name(name if is_from_plugin else _core.parse_dtype(name))


@dataclass(frozen=True)
class FloatInfo:
    """What `finfo` gives."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: str


@dataclass(frozen=True)
class IntegerInfo:
    """What `iinfo` gives."""

    bits: int
    max: int
    min: int
    dtype: str


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None
) -> Array:
    """Converts in the mode `unchecked`, so a float may overflow and an integer may wrap."""
    source = array_of(x)
    result = array_of(asarray(source, dtype_of(dtype), device, "unchecked"))
    return result.to() if copy and result is source else result


def can_cast(from_: ArrayLike | DTypeLike, to: DTypeLike, /) -> bool:
    """Whether the standard promotes the one to the other, which it never does across kinds."""
    source, target = dtype_of(from_), dtype_of(to)
    kinds = ("bool", "integral", "real floating")
    is_same_kind = all(isdtype(source, kind) == isdtype(target, kind) for kind in kinds)
    return is_same_kind and result_type(source, target) == target


def finfo(type: ArrayLike | DTypeLike, /) -> FloatInfo:
    """The limits of a float dtype."""
    import ml_dtypes

    if not isdtype(name := dtype_of(type), "real floating"):
        raise InvalidInputError(f"finfo takes a float dtype, not {name}; iinfo takes integers")
    facts = ml_dtypes.finfo(numpy_dtype(name))  # type: ignore[no-untyped-call]
    eps, high, low, normal = map(float, (facts.eps, facts.max, facts.min, facts.smallest_normal))
    return FloatInfo(facts.bits, eps, high, low, normal, name)


def iinfo(type: ArrayLike | DTypeLike, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    import numpy as np

    if not is_integral(name := dtype_of(type)):
        raise InvalidInputError(f"iinfo takes an integer dtype, not {name}; finfo takes floats")
    facts = np.iinfo(numpy_dtype(name))
    return IntegerInfo(facts.bits, facts.max, facts.min, name)


def isdtype(dtype: DTypeLike, kind: DTypeLike | tuple[DTypeLike, ...]) -> bool:
    """Whether it is a given dtype, or of a kind such as "integral", or any of a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if isinstance(kind, str) and kind in _KINDS:
        return BUILT_IN.get(dtype_of(dtype)) in _KINDS[kind]
    if not is_dtype(kind):
        raise InvalidInputError(f"{kind!r} is neither a dtype nor one of {', '.join(_KINDS)}")
    return dtype_of(dtype) == dtype_of(kind)


def result_type(*arrays_and_dtypes: ArrayLike | DTypeLike | float) -> str:
    """The dtype that arrays, dtypes and Python's numbers promote to."""
    numbers = [each for each in arrays_and_dtypes if isinstance(each, int | float)]
    typed = [cast(0, dtype_of(x)) for x in arrays_and_dtypes if not isinstance(x, int | float)]
    if not typed:
        raise InvalidInputError("result_type needs at least one array or dtype")
    result = typed[0]
    for each in [*typed[1:], *numbers]:
        result = where(True, result, beside(each, result))
    return result.dtype
