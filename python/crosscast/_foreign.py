"""What happens when one of our values meets an operator or a function of another array library.

`theirs + ours` is a lazy Expression. All else is for the other library to compute, at once. Above
all `theirs += ours` is, which Python would otherwise turn into `theirs = theirs + ours`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

#: For each ufunc that is behind an operator, our method for when we are its right operand.
_REFLECTIONS = {
    "add": "__radd__",
    "subtract": "__rsub__",
    "multiply": "__rmul__",
    "divide": "__rtruediv__",
    "floor_divide": "__rfloordiv__",
    "remainder": "__rmod__",
    "power": "__rpow__",
    "bitwise_and": "__rand__",
    "bitwise_or": "__ror__",
    "bitwise_xor": "__rxor__",
    "left_shift": "__rlshift__",
    "right_shift": "__rrshift__",
    "less": "__gt__",
    "less_equal": "__ge__",
    "greater": "__lt__",
    "greater_equal": "__le__",
    "equal": "__eq__",
    "not_equal": "__ne__",
}
#: The arguments of the instruction BINARY_OP from NB_ADD to NB_XOR. Those for `+=` come after.
_PLAIN_OPERATORS = range(13)


def _instruction(frame: FrameType) -> tuple[str, int]:
    from opcode import opname

    operation, argument = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return opname[operation], argument


def _is_at_plain_operator(frame: FrameType | None) -> bool:
    """Whether the frame is running `a + b` or `a < b`, and neither `a += b` nor a call.

    Nothing else tells them apart: NumPy's operator calls np.add, and JAX has no `+=` of its own.
    """
    if frame is None:
        return False
    name, argument = _instruction(frame)
    return name == "COMPARE_OP" or (name == "BINARY_OP" and argument in _PLAIN_OPERATORS)


def refuse_in_place(left: Any, frame: FrameType | None) -> None:
    """For a library that asks no hook, and would have its array replaced by a lazy Expression."""
    if frame is None or isinstance(left, ForeignOperand) or not hasattr(left, "__array__"):
        return
    name, argument = _instruction(frame)
    if name == "BINARY_OP" and argument not in _PLAIN_OPERATORS:
        raise TypeError(
            f"this {type(left).__name__} cannot be updated from a Crosscast value; "
            "convert that with np.asarray first"
        )


def _replace_ours(thing: Any, convert: Callable[[Any], Any]) -> Any:
    """Looks into the containers that arguments come in."""
    if type(thing) in (list, tuple):
        return type(thing)(_replace_ours(each, convert) for each in thing)
    if type(thing) is dict:
        return {key: _replace_ours(each, convert) for key, each in thing.items()}
    return convert(thing) if isinstance(thing, ForeignOperand) else thing


def _to_torch(value: Any) -> Any:
    from ._copying import asarray

    array = asarray(value)
    is_reachable = array._is_on_host or array.device.startswith("cuda")
    return sys.modules["torch"].from_dlpack(array if is_reachable else array.to("cpu"))


class _OnClassOnly:
    """A method that instances seem not to have.

    NumPy looks for its hook on the class. Dask and others look on the instance, and take one that
    has the hook for an array that can do all that NumPy's can.
    """

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __get__(self, instance: object, owner: type) -> Callable[..., Any]:
        if instance is not None:
            raise AttributeError(self._method.__name__)
        return self._method


class ForeignOperand:
    """The hooks by which NumPy, PyTorch and JAX ask an operand what to do."""

    __slots__ = ()
    __array_priority__ = 100  # For libraries that look no further, such as numpy.ma.

    @_OnClassOnly
    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        import numpy as np

        reflection = _REFLECTIONS.get(ufunc.__name__)
        is_reflected = method == "__call__" and not options and inputs[-1] is self
        if reflection and is_reflected and _is_at_plain_operator(sys._getframe().f_back):
            left = inputs[0]
            may_be_scalar = type(left) is np.ndarray and left.ndim == 0  # A comparison wraps one.
            expression = getattr(self, reflection)(left[()] if may_be_scalar else left)
            if expression is not NotImplemented:
                return expression

        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(each, ForeignOperand) for each in written):
            return NotImplemented
        inputs, options = _replace_ours((inputs, options), np.asarray)
        return getattr(ufunc, method)(*inputs, **options)

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        name = getattr(function, "__name__", "")
        is_in_place = name.startswith("__i") or (name.endswith("_") and not name.endswith("__"))
        if not is_in_place and name not in ("__getitem__", "__setitem__"):
            return NotImplemented  # For an operator, Python then turns to our reflected one.
        arguments, options = _replace_ours((arguments, options or {}), _to_torch)
        return function(*arguments, **options)

    @property
    def __jax_array__(self) -> Callable[[], Any]:
        """JAX's operators take any operand that has this, so it is hidden from the plain ones."""
        import numpy as np

        asker = sys._getframe().f_back
        if asker and _is_at_plain_operator(asker.f_back):
            raise AttributeError("__jax_array__")
        # JAX takes its arrays for immutable and reads them later, so it gets memory of its own.
        return lambda: sys.modules["jax"].numpy.asarray(np.array(self))
