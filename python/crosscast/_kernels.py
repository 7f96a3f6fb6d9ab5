"""Kernels that plugins register by name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _core
from ._copying import asarray
from ._dtypes import DTypeLike, name_of
from ._imports import destination_of
from ._runtime import runtime, warn_of_failed_plugins
from ._values import values_of


class KernelVersion(NamedTuple):
    """What one device offers under a kernel's name, for one set of dtypes."""

    #: Where it runs.
    device: str
    #: Such as "(x: float32[n], factor: float32) -> (y: float32[n])".
    signature: str


class Kernel(_core.Kernel):
    """The versions of a named kernel: those of every device, or of one.

    Raises BackendError, with the nearest name, if there is none.
    """

    def __init__(self, name: str, device: str | None = None) -> None:
        try:
            super().__init__(runtime(), name, None if device is None else str(device))
        finally:
            warn_of_failed_plugins()

    def __repr__(self) -> str:
        lines = (f"\n  {signature} on {device}" for device, signature in self.versions)
        return f"Kernel {self.name}{''.join(lines)}"

    @property
    def versions(self) -> list[KernelVersion]:
        """The best first: those of accelerators, and then by their backends' priority."""
        return [KernelVersion(*version) for version in self._versions]

    def accepts(self, inputs: Sequence[DTypeLike], outputs: Sequence[DTypeLike]) -> bool:
        """Whether some version takes arrays of exactly these dtypes."""
        _require_lists(inputs=inputs, outputs=outputs)
        return self._accepts(list(map(name_of, inputs)), list(map(name_of, outputs)))

    def call(
        self, inputs: Sequence[Any], outputs: Sequence[Any], scalars: Sequence[float] = ()
    ) -> str:
        """Runs the best version that takes the arguments and does not decline; gives its device.

        If the first output is in a device's own memory, that device's versions come first. Arrays
        that are elsewhere, or not contiguous, are copied there and back.
        """
        return self._call(*_arguments(inputs, outputs, scalars))

    def try_call(
        self, inputs: Sequence[Any], outputs: Sequence[Any], scalars: Sequence[float] = ()
    ) -> str | None:
        """As `call`, but gives None if no version takes the arguments or all that do decline."""
        return self._try_call(*_arguments(inputs, outputs, scalars))


def _require_lists(**arguments: object) -> None:
    """A lone array would otherwise pass for a list of its rows."""
    for name, given in arguments.items():
        if not isinstance(given, list | tuple):
            raise TypeError(f"`{name}` must be a list or a tuple, even of one; put it in [ ]")


def _arguments(
    inputs: Sequence[Any], outputs: Sequence[Any], scalars: Sequence[float]
) -> tuple[list[_core.Array], list[_core.Array], list[_core.Array]]:
    _require_lists(inputs=inputs, outputs=outputs, scalars=scalars)
    numbers = list(map(values_of, scalars))
    if any(number.ndim != 0 for number in numbers):
        raise TypeError("each of `scalars` must be one number; arrays go in `inputs`")
    return list(map(asarray, inputs)), list(map(destination_of, outputs)), numbers
