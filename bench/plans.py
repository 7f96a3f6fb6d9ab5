"""What a second run of a plan saves on small arrays, timed in C++ by plans.cpp."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from case import Bench, Race
from native import Array, Runtime
from samples import Values, aligned, require_same_bits, sample, uniform
from timing import Entrants, SelfTimed

RUN, RUN_ON_OTHERS, NO_PLAN = "`run()`", "`run(source, destination)`", "`copy` or `assign`"

SIDE = 16
# A source's shape, and the view of it that is copied into a square.
SOURCES: dict[str, tuple[tuple[int, ...], Callable[[Array], Array]]] = {
    "contiguous": ((SIDE, SIDE), lambda x: x),
    "strided": ((SIDE, 2 * SIDE), lambda x: x.every(2)),
    "transposed": ((SIDE, SIDE), Array.transpose),
    "broadcast": ((SIDE,), lambda x: x),
}
# A formula of plans.cpp, and its number of outputs.
FORMULAS = {
    "2 operations": ("small", 1),
    "64 operations": ("long", 1),
    "16 outputs": ("small", 16),
}


class DeviceCases:
    def __init__(self, native: Runtime, device: str) -> None:
        self._native = native
        self._device = device

    def copy(self, layout: str) -> Race:
        shape, view = SOURCES[layout]
        host = aligned((SIDE, SIDE), "float16")
        arrays = view(self._upload(sample(shape, "float32"))), self._upload(host)
        others = view(self._upload(aligned(shape, "float32"))), self._upload(host)
        ways: Entrants = {
            RUN: self._loop("plan", *arrays),
            RUN_ON_OTHERS: self._loop("plan_on_others", *others, *arrays),
            NO_PLAN: self._loop("copy", *arrays),
        }
        return self._race(f"{layout} copy", ways, arrays[1], host)

    def formula(self, label: str) -> Race:
        name, outputs = FORMULAS[label]
        host = aligned((outputs, SIDE * SIDE), "float32")
        x, y = (self._upload(uniform(SIDE * SIDE, seed)) for seed in range(2))
        rows = self._upload(host)
        ways: Entrants = {
            RUN: self._loop("expression_plan", name, x, y, rows),
            NO_PLAN: self._loop("assign", name, x, y, rows),
        }
        return self._race(label, ways, rows, host)

    def _upload(self, values: Values) -> Array:
        array = self._native.empty(self._device, values.shape, values.dtype.name)
        self._native.wrap(values).copy_to(array)
        return array

    def _loop(self, name: str, *arguments: object) -> SelfTimed:
        return SelfTimed(partial(self._native.time, name, *arguments))

    def _race(self, work: str, ways: Entrants, output: Array, host: Values) -> Race:
        """`host` has the output's shape and dtype."""
        label = f"{self._device}, {work}"

        def result_of(way: str) -> Values:
            # A plan that writes nothing must not pass on what another way left there.
            self._native.wrap(np.full_like(host, -1)).copy_to(output)
            ways[way]()
            output.copy_to(self._native.wrap(host))
            return host.copy()

        def check(entrants: Entrants) -> None:
            expected = result_of(NO_PLAN)
            for way in entrants:
                require_same_bits(result_of(way), expected, f"{way}, in {label},")

        return Race(label, ways, check=check, baseline=NO_PLAN)


def plans(bench: Bench) -> Iterator[Race]:
    for device in "cpu", "opencl":
        cases = DeviceCases(bench.native, device)
        yield from map(cases.copy, SOURCES)
        yield from map(cases.formula, FORMULAS)
