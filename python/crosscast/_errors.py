"""The exceptions. Each is a crosscast.Error, and also the built-in kind that one would expect."""

from typing import Any


class Error(Exception):
    """The base of all that Crosscast raises, other than TypeError and BufferError."""


class InvalidInputError(Error, ValueError):
    """A shape, name, config or file that makes no sense."""


class OutOfBoundsError(Error, IndexError):
    """An index or an axis outside the array."""


class OutOfMemoryError(Error, MemoryError):
    """A device has no room."""


class FileError(Error, OSError):
    """The operating system refused to read or write a file."""


class BackendError(Error, RuntimeError):
    """A backend or a device is absent, has failed, or cannot do what was asked."""


class CompileError(BackendError):
    """A user function did not compile. The message has the compiler's log."""


class ConversionError(Error, ValueError, OverflowError):
    """A value that the mode refuses."""

    def __init__(
        self,
        message: str,
        index: tuple[int, ...],
        value: float,
        source_dtype: str,
        destination_dtype: str,
        mode: str,
    ) -> None:
        super().__init__(message)
        #: The first such element, in row-major order.
        self.index = index
        #: That element.
        self.value = value
        #: What it was converted from.
        self.source_dtype = source_dtype
        #: What could not hold it.
        self.destination_dtype = destination_dtype
        #: The mode that refused it.
        self.mode = mode

    def __reduce__(self) -> tuple[Any, ...]:
        details = self.index, self.value, self.source_dtype, self.destination_dtype, self.mode
        return type(self), (str(self), *details), self.__dict__
