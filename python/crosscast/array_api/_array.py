"""The standard's array object."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, SupportsIndex, TypeAlias

from .. import _array as plain
from .. import _core
from .._computing import evaluate
from .._copying import asarray
from .._errors import InvalidInputError
from .._operators import Expression, Operand, apply, both_ways
from . import _formulas
from ._operands import beside, expression_of, is_integral, pair

_Formula: TypeAlias = Callable[[Operand, Operand], Expression]
_Method: TypeAlias = Callable[[Any, Operand], Any]
_Parameters = ParamSpec("_Parameters")


def array_of(x: Operand, dtype: str | None = None) -> Array:
    """Shares an array that has the dtype already, and computes anything else now."""
    if isinstance(x, _core.Array) and dtype in (None, x._dtype):
        return x if isinstance(x, Array) else Array(x)
    return Array(evaluate(expression_of(x), dtype=dtype, mode="unchecked"))


def binary(formula: _Formula, x1: Operand, x2: Operand) -> Array:
    """Computes a formula now, in one pass."""
    return array_of(formula(*pair(x1, x2)))


def _update(x: Array, value: Expression) -> Array:
    if (value._dtype, value.shape) != (x._dtype, x.shape):
        error = InvalidInputError if value._dtype == x._dtype else TypeError
        raise error(
            f"cannot update {x.dtype}{list(x.shape)} in place with a result of "
            f"{value.dtype}{list(value.shape)}; use the plain operator, which makes a new array"
        )
    evaluate(value, x, mode="unchecked")
    return x


def _operators(formula: _Formula) -> tuple[_Method, _Method, _Method]:
    """The plain one, the reflected one, and the one in place."""

    def in_place(x: Array, other: Operand) -> Array:
        return _update(x, formula(*pair(x, other)))

    return *both_ways(functools.partial(binary, formula)), in_place


def _equality(name: str, x: Array, other: Operand) -> Any:
    try:
        operands = pair(x, other)
    except TypeError:  # None, a string and the like are simply unequal.
        return NotImplemented
    return array_of(apply(name, *operands))


def _matmul(x1: Operand, x2: Operand) -> Array:
    from ._linear_algebra import matmul

    return matmul(x1, x2)


def _keeping_class(
    method: Callable[Concatenate[plain.Array, _Parameters], plain.Array],
) -> Callable[Concatenate[plain.Array, _Parameters], Array]:
    @functools.wraps(method)
    def call(x: plain.Array, /, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> Array:
        return Array(method(x, *args, **kwargs))

    return call


class Array(plain.Array):
    """A crosscast.Array whose operators compute at once, with the standard's meaning.

    Indexing always gives an array. Every top-level function of Crosscast takes one.
    """

    __slots__ = ()

    to = _keeping_class(plain.Array.to)
    transpose = _keeping_class(plain.Array.transpose)
    reshape = _keeping_class(plain.Array.reshape)
    broadcast_to = _keeping_class(plain.Array.broadcast_to)
    view = _keeping_class(plain.Array.view)

    @property
    def T(self) -> Array:  # noqa: N802
        """A view of a matrix, with its two axes swapped."""
        if self.ndim != 2:
            raise InvalidInputError(f"T takes 2 axes, not {self.ndim}; use mT or permute_dims")
        return self.mT

    @property
    def mT(self) -> Array:  # noqa: N802
        """A view with the last two axes swapped."""
        if self.ndim < 2:
            raise InvalidInputError(f"a matrix transpose takes 2 axes or more, not {self.ndim}")
        return self.transpose(*range(self.ndim - 2), -1, -2)

    def to_device(self, device: str, /, *, stream: Any = None) -> Array:
        """The array itself if it is there already, and else a copy."""
        if stream is not None:
            raise InvalidInputError("to_device takes no stream: the copy is over when it returns")
        return array_of(asarray(self, device=device))

    def __getitem__(self, key: Any, /) -> Array:
        """A view, or with an array in the key a copy."""
        parts = key if isinstance(key, tuple) else (key,)
        # With an ellipsis, an integer on every axis gives an array, and not a number.
        has_ellipsis = any(part is ... for part in parts)
        return Array(super().__getitem__(parts if has_ellipsis else (*parts, ...)))

    def __setitem__(self, key: Any, value: Operand, /) -> None:
        super().__setitem__(key, beside(value, self))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __index__(self) -> int:
        if self.ndim != 0 or not is_integral(self._dtype):
            raise TypeError(
                f"an index is an integer with no axes, not {self.dtype}{list(self.shape)}"
            )
        return int(self)

    __add__, __radd__, __iadd__ = _operators(operator.add)
    __sub__, __rsub__, __isub__ = _operators(operator.sub)
    __mul__, __rmul__, __imul__ = _operators(operator.mul)
    __truediv__, __rtruediv__, __itruediv__ = _operators(operator.truediv)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators(_formulas.floor_divide)
    __mod__, __rmod__, __imod__ = _operators(operator.mod)
    __pow__, __rpow__, __ipow__ = _operators(operator.pow)
    __and__, __rand__, __iand__ = _operators(operator.and_)
    __or__, __ror__, __ior__ = _operators(operator.or_)
    __xor__, __rxor__, __ixor__ = _operators(operator.xor)
    __lshift__, __rlshift__, __ilshift__ = _operators(_formulas.shift_left)
    __rshift__, __rrshift__, __irshift__ = _operators(_formulas.shift_right)
    __lt__, __gt__ = _operators(operator.lt)[:2]
    __le__, __ge__ = _operators(operator.le)[:2]
    __matmul__, __rmatmul__ = both_ways(_matmul)

    def __imatmul__(self, other: Operand, /) -> Array:
        return _update(self, expression_of(_matmul(self, other)))

    def __eq__(self, other: Operand, /) -> Any:
        return _equality("equal", self, other)

    def __ne__(self, other: Operand, /) -> Any:
        return _equality("not_equal", self, other)

    def __pos__(self) -> Array:  # type: ignore[override]
        return self.to()

    def __neg__(self) -> Array:  # type: ignore[override]
        return array_of(-expression_of(self))

    def __invert__(self) -> Array:  # type: ignore[override]
        return array_of(~expression_of(self))

    def __abs__(self) -> Array:  # type: ignore[override]
        return array_of(abs(expression_of(self)))

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return _unpickle, super().__reduce_ex__(protocol)[1]


def _unpickle(*arguments: Any) -> Array:
    """Pickles name this function, so it may neither move nor change its arguments."""
    return Array(plain._unpickle(*arguments))
