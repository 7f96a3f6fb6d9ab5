"""Crosscast on a device, beside that device's bandwidth and the project's goals for a GPU.

PyTorch and CuPy run beside it, where they can be imported and can use the device. Only Crosscast
checks that values fit. Every result is verified, and every call is timed until the device has
finished it.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path

import numpy as np
from c_api import Api
from device_libraries import Crosscast, CuPy, Library, Own, PyTorch, Values
from native import DEFAULT_PREFIX
from timing import Work, print_heading, print_row, race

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
CASTS = [
    ("float32", "float16"),
    ("float32", "bfloat16"),
    ("bfloat16", "float32"),
    ("float64", "float32"),
    ("int64", "int32"),
    ("float32", "float8_e4m3fn"),
]
TRANSPOSES = [
    ("float32", "float32"),
    ("float32", "float16"),
    ("float16", "float16"),
    ("uint8", "uint8"),
]


class Goal(Enum):
    """The least share of a reference speed."""

    NONE = 0.0, "nothing"
    ELEMENTWISE = 0.9, "copy"
    TRANSPOSE = 0.8, "copy"
    REDUCE = 0.9, "read"
    ALGORITHM = 1 / 1.2, "CUB"


@dataclass(frozen=True)
class Case:
    name: str
    goal: Goal
    bytes_moved: int
    #: Uploads the inputs, and gives the work.
    prepare: Callable[[Library], Callable[[], Own]]
    result_dtype: str
    result_shape: tuple[int, ...]
    is_right: Callable[[Values], bool]


def blank(shape: Sequence[int], dtype: str) -> Values:
    return np.zeros(shape, dtype if hasattr(np, dtype) else f"i{SIZES[dtype]}")


class Cases:
    """Each is made when its turn comes, since its arrays are large."""

    def __init__(self, api: Api, side: int) -> None:
        self._host = Crosscast(api, "cpu")
        self._side = side
        self._random = np.random.default_rng(0)
        # From 0 to 100 fits every dtype, so that a checked copy runs to its end.
        self._values = self._random.random(side * side, dtype=np.float32) * 100

    def __iter__(self) -> Iterator[Case]:
        """The plain copy comes first."""
        flat, square = (self._values.size,), (self._side, self._side)
        yield self._copy("copy", Goal.ELEMENTWISE, "float32", "float32", flat)
        yield self._upload()
        for pair in CASTS:
            yield self._copy("cast", Goal.ELEMENTWISE, *pair, flat)
        yield self._multiply_add()
        for pair in TRANSPOSES:
            yield self._copy("transpose", Goal.TRANSPOSE, *pair, square, (1, 0))
        edge = self._side // 32
        nhwc, nchw = (256, edge, edge, 3), (256, 3, edge, edge)
        for pair in ("uint8", "float32"), ("float32", "float32"):
            yield self._copy("NHWC to NCHW, C = 3,", Goal.TRANSPOSE, *pair, nhwc, (0, 3, 1, 2))
        yield self._copy(
            "NCHW to NHWC, C = 3,", Goal.TRANSPOSE, "float32", "float32", nchw, (0, 2, 3, 1)
        )
        yield from self._sums()
        yield from self._sorts()

    def _cast(self, values: Values, source: str, target: str) -> Values:
        result = blank(values.shape, target)
        self._host.download(self._host.on_host(values, source), target, result)
        return result

    def _copy(
        self,
        name: str,
        goal: Goal,
        source: str,
        target: str,
        shape: tuple[int, ...],
        order: tuple[int, ...] = (0,),
    ) -> Case:
        values = self._cast(self._values[: np.prod(shape)].reshape(shape), "float32", source)
        expected = self._cast(values.transpose(order), source, target)

        def prepare(library: Library) -> Callable[[], Own]:
            view = library.permute(library.upload(values, source), order)
            return partial(library.copy, view, library.upload(np.zeros_like(expected), target))

        label, size = f"{name} {source} → {target}", values.nbytes + expected.nbytes
        return exact_case(label, goal, size, prepare, target, expected)

    def _upload(self) -> Case:
        values = self._values

        def prepare(library: Library) -> Callable[[], Own]:
            output = library.upload(np.zeros_like(values), "float32")
            return partial(library.copy, library.on_host(values, "float32"), output)

        label = "upload from pageable memory"
        return exact_case(label, Goal.NONE, values.nbytes, prepare, "float32", values)

    def _multiply_add(self) -> Case:
        # With whole numbers, a library that fuses the two operations gets the same bits.
        x = np.floor(self._values)
        y, z = x + 1, x + 2

        def prepare(library: Library) -> Callable[[], Own]:
            arrays = (library.upload(each, "float32") for each in (x, y, z, np.zeros_like(x)))
            return partial(library.multiply_add, *arrays)

        label = "float32 x * y + z"
        return exact_case(label, Goal.ELEMENTWISE, 4 * x.nbytes, prepare, "float32", x * y + z)

    def _sums(self) -> Iterator[Case]:
        # So few ones that float32 adds them exactly, in any order.
        values = (self._values < min(50, 100 * 2**23 / self._values.size)).astype(np.float32)
        running = np.cumsum(values)
        yield exact_case(
            "sum of float32",
            Goal.REDUCE,
            values.nbytes,
            lambda library: partial(library.sum, library.upload(values, "float32")),
            "float32",
            np.asarray(running[-1]),
        )
        yield exact_case(
            "scan of float32",
            Goal.ALGORITHM,
            2 * values.nbytes,
            lambda library: partial(library.scan, library.upload(values, "float32")),
            "float32",
            running,
        )

    def _sorts(self) -> Iterator[Case]:
        keys = self._random.standard_normal(self._values.size // 4, dtype=np.float32)
        positions, in_order = np.arange(keys.size), np.sort(keys)
        yield exact_case(
            "sort of float32 keys",
            Goal.ALGORITHM,
            2 * keys.nbytes,
            lambda library: partial(library.sort, library.upload(keys, "float32")),
            "float32",
            in_order,
        )
        yield Case(
            "sort of float32 keys with int64 values",
            Goal.ALGORITHM,
            2 * (keys.nbytes + positions.nbytes),
            lambda library: partial(
                library.sort_pairs,
                library.upload(keys, "float32"),
                library.upload(positions, "int64"),
            ),
            "int64",
            keys.shape,
            lambda result: np.array_equal(keys[result], in_order),
        )


def exact_case(
    name: str,
    goal: Goal,
    bytes_moved: int,
    prepare: Callable[[Library], Callable[[], Own]],
    dtype: str,
    expected: Values,
) -> Case:
    is_right = partial(np.array_equal, expected)
    return Case(name, goal, bytes_moved, prepare, dtype, expected.shape, is_right)


class Contest:
    """Crosscast and its peers on one device. `notes` says why a peer took no part in something."""

    def __init__(self, api: Api, device: str) -> None:
        self.notes: list[str] = []
        self.libraries: list[Library] = [Crosscast(api, device)]
        for peer in (PyTorch, CuPy):
            try:
                self.libraries.append(peer(device))
            except Exception as error:  # Each has errors of its own.
                self._note(peer.__name__, error)

    def speeds(self, case: Case) -> dict[str, float]:
        """GB/s for each library that gives the right result, with Crosscast first."""
        entrants: dict[str, Work] = {}
        for library in self.libraries:
            try:
                work = case.prepare(library)
                result = blank(case.result_shape, case.result_dtype)
                library.download(work(), case.result_dtype, result)
                if not case.is_right(result):
                    raise ValueError(f"{case.name} gave a wrong result")
                entrants[library.name] = partial(self._finish, library, work)
            except Exception as error:
                if isinstance(library, Crosscast):
                    raise
                self._note(f"{library.name} in {case.name}", error)
        times = race(entrants, rounds=3)
        return {name: case.bytes_moved / seconds / 1e9 for name, seconds in times.items()}

    @staticmethod
    def _finish(library: Library, work: Work) -> None:
        work()
        library.synchronize()

    def _note(self, who: str, error: Exception) -> None:
        first_line = str(error).strip().partition("\n")[0][:160]
        self.notes.append(f"Skipped {who}: {first_line}")


def verdict(goal: Goal, speeds: Sequence[float], copy_speed: float) -> list[str]:
    """The cells for the share, the goal and the speedup. Crosscast's speed comes first."""
    ours, *others = speeds
    least, basis = goal.value
    peer = max(others, default=0)
    speedup = f"{ours / peer:.2f}×" if peer else ""
    reference = {"copy": copy_speed, "read": max(copy_speed, *speeds), "CUB": peer}.get(basis)
    if not reference:
        return ["", "", speedup]
    outcome = "met" if ours / reference >= least else "MISSED"
    return [f"{ours / reference:.0%} of {basis}", f"{least:.0%}: {outcome}", speedup]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="a build or a bundle")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--side", type=int, default=1 << 14, help="of the square arrays")
    arguments = parser.parse_args()
    if arguments.side < 32:
        parser.error("--side must be 32 or more")

    api = Api(arguments.prefix)
    print(
        f"{api.describe(api.device(arguments.device))}, {arguments.side} × {arguments.side} "
        "elements, or a quarter of that for a sort. The figures are GB/s of inputs and outputs; "
        "for the upload, GB/s sent. The copy bandwidth is the best figure of the first row. The "
        "read bandwidth is the best of that and the sums. CUB's speed is that of the faster peer, "
        "since both call it to scan and sort. The speedup is over the faster peer.\n"
    )
    contest = Contest(api, arguments.device)
    names = [library.name for library in contest.libraries]
    print_heading(["work", *names, "share", "goal", "speedup"])
    copy_speed = 0.0
    for case in Cases(api, arguments.side):
        speeds = contest.speeds(case)
        copy_speed = copy_speed or max(speeds.values())
        cells = [f"{speeds[name]:.1f}" if name in speeds else "skipped" for name in names]
        print_row([case.name, *cells, *verdict(case.goal, list(speeds.values()), copy_speed)])
    print("".join(f"\n- {note}" for note in contest.notes))


if __name__ == "__main__":
    main()
