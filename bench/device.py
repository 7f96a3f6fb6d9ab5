"""Crosscast's checked copies on a device, as a share of that device's own copy bandwidth.

PyTorch's and CuPy's unchecked copies run beside them, where they can be imported and can use the
device. Every call is timed until the device has finished it.
"""

import argparse
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from native import DEFAULT_PREFIX, Runtime
from numpy.typing import NDArray
from timing import Work, print_heading, print_row, race

# Elements as integers of their size, since NumPy itself has no bfloat16 and no float8.
Bits = NDArray[np.signedinteger[Any]]

SIZES = {
    "uint8": 1,
    "float8_e4m3fn": 1,
    "float16": 2,
    "bfloat16": 2,
    "float32": 4,
    "int32": 4,
    "float64": 8,
    "int64": 8,
}


@dataclass(frozen=True)
class Copy:
    source: str
    target: str
    transposes: bool = False
    uploads: bool = False

    def __str__(self) -> str:
        if self.uploads:
            return f"{self.source} from pageable memory"
        return f"{self.source} → {self.target}" + (", transposed" if self.transposes else "")


PLAIN = Copy("float32", "float32")
UPLOAD = Copy("float32", "float32", uploads=True)
CASTS = [
    Copy("float32", "float16"),
    Copy("float32", "bfloat16"),
    Copy("bfloat16", "float32"),
    Copy("float64", "float32"),
    Copy("int64", "int32"),
    Copy("float32", "float8_e4m3fn"),
    Copy("float32", "float32", transposes=True),
    Copy("float32", "float16", transposes=True),
    Copy("float16", "float16", transposes=True),
    Copy("uint8", "uint8", transposes=True),
]


@dataclass(frozen=True)
class Prepared:
    run: Work
    result: Callable[[], Bits]


class Library(Protocol):
    name: str

    def prepare(self, copy: Copy, source: Bits) -> Prepared:
        """Takes a square source on the host, and allocates all that `run` needs."""


def blank(shape: tuple[int, ...], dtype: str) -> Bits:
    return np.zeros(shape, f"i{SIZES[dtype]}")


class Crosscast:
    name = "Crosscast, checked"

    def __init__(self, runtime: Runtime, device: str) -> None:
        self._runtime = runtime
        self._device = device

    def prepare(self, copy: Copy, source: Bits) -> Prepared:
        array = self._runtime.wrap(source, copy.source)
        if not copy.uploads:
            host, array = array, self._runtime.empty(self._device, source.shape, copy.source)
            host.copy_to(array)
        view = array.transpose() if copy.transposes else array
        output = self._runtime.empty(self._device, source.shape, copy.target)

        def result() -> Bits:
            bits = blank(source.shape, copy.target)
            output.copy_to(self._runtime.wrap(bits, copy.target))
            return bits

        return Prepared(lambda: view.copy_to(output), result)


class PyTorch:
    def __init__(self, device: str) -> None:
        self._torch = importlib.import_module("torch")
        self._device = self._torch.empty(1, device=device).device
        self.name = f"PyTorch {self._torch.__version__}"

    def prepare(self, copy: Copy, source: Bits) -> Prepared:
        torch, device = self._torch, self._device
        tensor = torch.from_numpy(source).view(getattr(torch, copy.source))
        tensor = tensor if copy.uploads else tensor.to(device)
        view = tensor.T if copy.transposes else tensor
        bits = torch.from_numpy(blank(source.shape, copy.target)).to(device)
        output = bits.view(getattr(torch, copy.target))
        synchronize = getattr(torch, device.type).synchronize

        def run() -> None:
            output.copy_(view)
            synchronize(device)

        return Prepared(run, lambda: bits.cpu().numpy())


class CuPy:
    def __init__(self, device: str) -> None:
        backend, _, ordinal = device.partition(":")
        if backend != "cuda":
            raise ValueError("it runs only on CUDA")
        self._cupy = importlib.import_module("cupy")
        self._device = self._cupy.cuda.Device(int(ordinal or 0))
        self._device.use()
        self.name = f"CuPy {self._cupy.__version__}"

    def prepare(self, copy: Copy, source: Bits) -> Prepared:
        cupy = self._cupy
        values = source.view(self._dtype(copy.source))
        array = values if copy.uploads else cupy.asarray(values)
        view = array.T if copy.transposes else array
        bits = cupy.asarray(blank(source.shape, copy.target))
        output = bits.view(self._dtype(copy.target))

        def run() -> None:
            if copy.uploads:
                output.set(view)
            else:
                cupy.copyto(output, view, casting="unsafe")
            self._device.synchronize()

        return Prepared(run, bits.get)

    @staticmethod
    def _dtype(name: str) -> Any:
        return getattr(np if hasattr(np, name) else importlib.import_module("ml_dtypes"), name)


class Contest:
    """Crosscast and its peers on one device. `notes` says why a peer took no part in something."""

    def __init__(self, runtime: Runtime, device: str, side: int) -> None:
        self._runtime = runtime
        # From 0 to 100 fits every dtype, so that a checked copy runs to its end.
        self._values = np.random.default_rng(0).random((side, side), dtype=np.float32) * 100
        self.notes: list[str] = []
        self.libraries: list[Library] = [Crosscast(runtime, device)]
        for peer in (PyTorch, CuPy):
            try:
                self.libraries.append(peer(device))
            except Exception as error:  # Each has errors of its own.
                self._note(peer.__name__, error)

    def speeds(self, copy: Copy) -> dict[str, float]:
        """GB/s for each library that gives the bits that Crosscast does on the CPU."""
        source = self._cast(self._values, "float32", copy.source)
        expected = self._cast(source.T if copy.transposes else source, copy.source, copy.target)
        entrants: dict[str, Work] = {}
        for library in self.libraries:
            try:
                prepared = library.prepare(copy, source)
                prepared.run()
                if not np.array_equal(prepared.result(), expected):
                    raise ValueError(f"{copy} gave a different result")
                entrants[library.name] = prepared.run
            except Exception as error:
                if isinstance(library, Crosscast):
                    raise
                self._note(f"{library.name} in {copy}", error)
        size = source.nbytes + (0 if copy.uploads else expected.nbytes)
        return {name: size / seconds / 1e9 for name, seconds in race(entrants, rounds=3).items()}

    def _cast(self, values: NDArray[Any], source: str, target: str) -> Bits:
        bits = blank(values.shape, target)
        self._runtime.wrap(values, source).copy_to(self._runtime.wrap(bits, target))
        return bits

    def _note(self, who: str, error: Exception) -> None:
        first_line = str(error).strip().partition("\n")[0][:160]
        self.notes.append(f"Skipped {who}: {first_line}")


def print_speeds(copy: Copy, names: list[str], speeds: dict[str, float], ceiling: float) -> None:
    """Crosscast comes first in `speeds`. A ceiling of zero leaves the share out."""
    ours, *others = speeds.values()
    cells = [f"{speeds[name]:.1f}" if name in speeds else "skipped" for name in names]
    share = f"{ours / ceiling:.0%}" if ceiling else ""
    print_row([str(copy), *cells, share, f"{ours / max(others):.2f}×" if others else ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="a build or a bundle")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--side", type=int, default=1 << 14, help="of the square arrays")
    arguments = parser.parse_args()

    runtime = Runtime(arguments.prefix)
    print(
        f"{runtime.describe(arguments.device)}, {arguments.side} × {arguments.side} elements. "
        "GB/s read and written; for the upload, GB/s sent. "
        "The share is of the fastest plain copy, in the first row.\n"
    )
    contest = Contest(runtime, arguments.device, arguments.side)
    names = [library.name for library in contest.libraries]
    print_heading(["copy", *names, "share", "speedup"])
    plain = contest.speeds(PLAIN)
    ceiling = max(plain.values())
    print_speeds(PLAIN, names, plain, ceiling)
    print_speeds(UPLOAD, names, contest.speeds(UPLOAD), ceiling=0)
    for copy in CASTS:
        print_speeds(copy, names, contest.speeds(copy), ceiling)
    print("".join(f"\n- {note}" for note in contest.notes))


if __name__ == "__main__":
    main()
