"""How fast memory itself is."""

import ctypes
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

from native import Runtime
from samples import aligned

SIZE = 1 << 28
# A shared machine can be slow for many seconds on end, and a low peak would flatter every case.
SECONDS = 30


class PeakBandwidth:
    """The best bytes a second that any loop of peak_bandwidth.cpp reads, writes and copies."""

    def __init__(self, native: Runtime, threads: int) -> None:
        source, destination = aligned(SIZE, "uint8"), aligned(SIZE, "uint8")
        share = SIZE // threads // 4096 * 4096

        def speed(reads: bool, writes: bool, form: tuple[int, ...]) -> float:
            def sweep(thread: int) -> None:
                sides = (source, reads), (destination, writes)
                addresses = (
                    ctypes.c_void_p(used * (side.ctypes.data + thread * share))
                    for side, used in sides
                )
                native.call("sweep", *addresses, share, *form)

            start = time.perf_counter()
            list(pool.map(sweep, range(threads)))
            return (reads + writes) * share * threads / (time.perf_counter() - start)

        def best(reads: bool, writes: bool) -> float:
            forms = itertools.product((1, 2, 4), (0, 2048), range(1 + writes))
            return max(speed(reads, writes, form) for form in forms)

        self.read = self.write = self.copy = 0.0
        with ThreadPoolExecutor(threads) as pool:
            end = time.monotonic() + SECONDS
            while time.monotonic() < end:
                self.read = max(self.read, best(True, False))
                self.write = max(self.write, best(False, True))
                self.copy = max(self.copy, best(True, True))

    def seconds(self, read: int, written: int) -> float:
        """As much as possible goes as a copy, and the rest as plain reading or writing."""
        paired = min(read, written)
        return (
            2 * paired / self.copy + (read - paired) / self.read + (written - paired) / self.write
        )

    def __str__(self) -> str:
        read, write, copy = (f"{each / 1e9:.1f}" for each in (self.read, self.write, self.copy))
        return f"{read} GB/s read, {write} written, {copy} copied"
