"""Running expressions, user functions and algorithms."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any, overload

from . import _core
from ._array import Array
from ._dtypes import DTypeLike, Mode, is_narrow_float, optional_name_of
from ._imports import destination_of
from ._operators import Expression, Operand, apply, lazy, lazy_for, literal_in, narrowed
from ._runtime import runtime
from ._values import is_wide, values_of


class ExpressionPlan(_core.ExpressionPlan):
    """One pass that fills several arrays of one shape, from (destination, value) pairs."""

    def __init__(self, outputs: Iterable[tuple[Any, Operand]], mode: Mode = "checked") -> None:
        pairs = ((destination_of(out), value) for out, value in outputs)
        super().__init__([(out, lazy_for(value, out._dtype, mode)) for out, value in pairs], mode)


def evaluate(
    e: Operand, out: Any = None, *, dtype: DTypeLike | None = None, mode: Mode = "checked"
) -> Array:
    """Computes in one pass, into `out` or into a new array of the expression's dtype or another."""
    if out is None:
        name = optional_name_of(dtype)
        return Array(_core.evaluate(runtime(), lazy_for(e, name, mode), name, mode))
    if dtype is not None:
        raise TypeError("give `out` or `dtype`, not both")
    array = out if isinstance(out, Array) else Array(destination_of(out))
    _core.assign(array, lazy_for(e, array._dtype, mode), mode)
    return array


def for_each(call: Operand) -> None:
    """Runs a user function for what it writes through a pointer."""
    _core.for_each(lazy(call))


def element_index(axis: int | None = None) -> Expression:
    """Each element's row-major position in the shape that is evaluated, or its index on an axis."""
    return Expression(_core.element_index(axis))


def make_vector(*parts: Operand) -> Expression:
    """A short vector of the lanes of all its parts."""
    if any(map(is_wide, parts)):
        return Expression(_core.make_vector(narrowed(parts, _core.make_vector)))
    return Expression(_core.make_vector([lazy(part) for part in parts]))


class Function(_core.Function):
    """A user function. Calling it gives an Expression."""

    def __call__(self, *arguments: Operand) -> Expression:
        dtypes = chain(self._parameter_dtypes, repeat(None))  # The library refuses one too many.
        return Expression(self._call(list(map(lazy_for, arguments, dtypes))))

    def with_native(self, backend: str, name: str) -> Function:
        """The same function, except that on one backend it is that backend's own `name`."""
        result = Function(self._with_native(backend, name))
        for message in result._backend_warnings(runtime()):
            warnings.warn(message, stacklevel=2)
        return result

    def __repr__(self) -> str:
        return f"<crosscast.Function {self.name}>"


def function(text: str, depends: Iterable[Function] = (), preamble: str = "") -> Function:
    """From a definition in C: "float f(float x) { return g(x) + 1; }", with `depends=[g]`.

    The text is code, and runs with all the rights of the process.
    """
    return Function(_core.function(text, list(depends), preamble))


def alias(declaration: str, builtin: str) -> Function:
    """Another name for a built-in: alias("float ln(float)", "log")."""
    return Function(_core.alias(declaration, builtin))


def sum(e: Operand) -> float:
    """Integers add up in 64 bits, and floats pairwise."""
    return _core.sum(lazy(e))


@overload
def min(a: Operand) -> float: ...
@overload
def min(a: Operand, b: Operand) -> Expression: ...
def min(a: Operand, b: Operand = None) -> float | Expression:
    """The least element, which is NaN if any is; or, of two operands, the built-in."""
    return _core.min(lazy(a)) if b is None else apply("min", a, b)


@overload
def max(a: Operand) -> float: ...
@overload
def max(a: Operand, b: Operand) -> Expression: ...
def max(a: Operand, b: Operand = None) -> float | Expression:
    """The greatest element, which is NaN if any is; or, of two operands, the built-in."""
    return _core.max(lazy(a)) if b is None else apply("max", a, b)


def _operand_dtype(combine: Function) -> str | None:
    return next(iter(combine._parameter_dtypes), None)


def reduce(e: Operand, combine: Function, initial: float | None = None) -> float:
    """With `T combine(T, T)`, which must be associative and commutative."""
    start = None if initial is None else values_of(initial, _operand_dtype(combine))
    return _core.reduce(lazy(e), combine, start)


def reduce_vectors(e: Operand, combine: Function) -> Array:
    """As `reduce`, where T is a short vector. Gives its lanes."""
    return Array(_core.reduce_vectors(lazy(e), combine))


def inclusive_scan(e: Operand, combine: Function | None = None) -> Array:
    """Element k combines values 0 to k: by addition, or by an associative `T combine(T, T)`."""
    return Array(_core.inclusive_scan(lazy(e), combine))


def exclusive_scan(e: Operand, initial: Operand = 0, combine: Function | None = None) -> Array:
    """Element k combines `initial` and values 0 to k - 1."""
    values = lazy(e)
    if combine is None and type(initial) in (int, float) and is_narrow_float(values._dtype):
        initial = literal_in(values._dtype, initial)
    start = lazy_for(initial, values._dtype if combine is None else _operand_dtype(combine))
    return Array(_core.exclusive_scan(values, start, combine))


def _refuse_comparator(less: Function | None) -> None:
    if less is not None:
        raise ValueError(
            "cannot sort with both descending=True and a comparator; "
            "swap the comparator's arguments instead"
        )


def sort(keys: Operand, less: Function | None = None, *, descending: bool = False) -> Array:
    """From low to high with NaN last, or the reverse; or stably, by `bool less(T, T)`."""
    if not descending:
        return Array(_core.sort(lazy(keys), less))
    _refuse_comparator(less)
    return Array(_core.sort_descending(lazy(keys)))


def sort_by_key(
    keys: Operand, values: Operand, less: Function | None = None, *, descending: bool = False
) -> tuple[Array, Array]:
    """The sorted keys, and `values` with its first axis in their order. It is stable."""
    if descending:
        _refuse_comparator(less)
        sorted_keys, sorted_values = _core.sort_by_key_descending(lazy(keys), lazy(values))
    else:
        sorted_keys, sorted_values = _core.sort_by_key(lazy(keys), lazy(values), less)
    return Array(sorted_keys), Array(sorted_values)
