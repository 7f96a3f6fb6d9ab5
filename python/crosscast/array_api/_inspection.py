"""What the namespace says about itself."""

from __future__ import annotations

from .._dtypes import comparable_name
from .._runtime import default_device, devices
from ._data_types import DEFAULT_FLOAT, DEFAULT_INTEGER, isdtype


class Info:
    """Every device has every dtype, since the CPU computes what a device cannot."""

    def capabilities(self) -> dict[str, bool | int]:
        """Which of the standard's optional features there are."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> str:
        """Where a new array goes if no device is named."""
        return default_device()

    def default_dtypes(self, *, device: str | None = None) -> dict[str, str]:
        """There is no entry for "complex floating"."""
        return {
            "real floating": DEFAULT_FLOAT,
            "integral": DEFAULT_INTEGER,
            "indexing": DEFAULT_INTEGER,
        }

    def devices(self) -> list[str]:
        """Starts every backend, and lists the devices of those that run."""
        return list(devices())

    def dtypes(
        self, *, device: str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, str]:
        """The standard's own dtypes by their names, and so neither narrow nor complex ones."""
        widths = ("int8", "int16", "int32", "int64")
        names = ("bool", *widths, *(f"u{name}" for name in widths), "float32", "float64")
        return {
            name: comparable_name(name) for name in names if kind is None or isdtype(name, kind)
        }


def __array_namespace_info__() -> Info:  # noqa: N807
    """The capabilities, devices and dtypes."""
    return Info()
