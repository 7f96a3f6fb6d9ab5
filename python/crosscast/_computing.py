"""Running expressions and user functions."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any, Literal, TypeAlias

from . import _core
from ._array import Array
from ._dtypes import DTypeLike, Mode, Rounding, chosen_rounding, optional_name_of
from ._imports import destination_of
from ._operators import Expression, Operand, lazy, lazy_for, narrowed, rounded_for
from ._runtime import runtime
from ._values import is_wide


class ExpressionPlan(_core.ExpressionPlan):
    """One pass that fills several arrays of one shape, from (destination, value) pairs."""

    def __init__(self, outputs: Iterable[tuple[Any, Operand]], mode: Mode = "checked") -> None:
        pairs = ((destination_of(out), value) for out, value in outputs)
        super().__init__([(out, lazy_for(value, out._dtype, mode)) for out, value in pairs], mode)


def evaluate(
    e: Operand,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    mode: Mode = "checked",
    rounding: Rounding | None = None,
    seed: int | None = None,
) -> Array:
    """Computes in one pass, into `out` or into a new array of the expression's dtype or another.

    `rounding` and `seed` are those of `Array.to`, and apply to the results alone.
    """
    if out is None and dtype is None and rounding is None and mode == "checked":
        return _core.evaluate_as(Array, e if type(e) is Expression else lazy_for(e, None))
    chosen = chosen_rounding(rounding, seed)
    if out is None:
        name = optional_name_of(dtype)
        return Array(_core.evaluate(runtime(), rounded_for(e, (), name, mode, chosen), name, mode))
    if dtype is not None:
        raise TypeError("give `out` or `dtype`, not both")
    array = out if isinstance(out, Array) else Array(destination_of(out))
    is_ready = chosen is None and type(e) is Expression
    _core.assign(
        array, e if is_ready else rounded_for(e, array.shape, array._dtype, mode, chosen), mode
    )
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


#: How two values make one: by a built-in way, or by an associative `T combine(T, T)`.
Combination: TypeAlias = Literal["sum", "prod", "min", "max"] | Function


def require_function(given: object, role: str) -> None:
    if not isinstance(given, _core.Function):
        raise TypeError(f"{role} must be made by crosscast.function, but is {given!r}")


def checked_combination(combine: Combination) -> Combination:
    if not isinstance(combine, str):
        require_function(combine, 'a way to combine, other than "sum", "prod", "min" and "max",')
    return combine


def operand_dtype(combine: Combination) -> str | None:
    """The T of a function."""
    return None if isinstance(combine, str) else next(iter(combine._parameter_dtypes), None)


def function(text: str, depends: Iterable[Function] = (), preamble: str = "") -> Function:
    """From a definition in C: "float f(float x) { return g(x) + 1; }", with `depends=[g]`.

    The text is code, and runs with all the rights of the process.
    """
    if not isinstance(text, str):
        raise TypeError(f"a function is given as text in C, not as a {type(text).__name__}")
    return Function(_core.function(text, list(depends), preamble))


def alias(declaration: str, builtin: str) -> Function:
    """Another name for a built-in: alias("float ln(float)", "log")."""
    return Function(_core.alias(declaration, builtin))
