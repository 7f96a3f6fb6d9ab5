"""How fast memory itself is."""

import ctypes
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

from native import Runtime
from samples import aligned

SIZE = 1 << 28


class Roof:
    """The best bytes a second that any loop of roof.cpp reads, writes and copies."""

    def __init__(self, native: Runtime, threads: int) -> None:
        source, destination = aligned(SIZE, "uint8"), aligned(SIZE, "uint8")
        share = SIZE // threads // 4096 * 4096

        def best(reads: bool, writes: bool) -> float:
            def seconds(form: tuple[int, int, int]) -> float:
                def sweep(thread: int) -> None:
                    sides = (source, reads), (destination, writes)
                    addresses = (
                        ctypes.c_void_p(used * (side.ctypes.data + thread * share))
                        for side, used in sides
                    )
                    native.call("sweep", *addresses, share, *form)

                start = time.perf_counter()
                list(pool.map(sweep, range(threads)))
                return time.perf_counter() - start

            forms = itertools.product((1, 2, 4), (0, 2048), range(1 + writes))
            return (
                (reads + writes)
                * share
                * threads
                / min(seconds(form) for form in forms for _ in range(4))
            )

        with ThreadPoolExecutor(threads) as pool:
            self.read, self.write, self.copy = (
                best(True, False),
                best(False, True),
                best(True, True),
            )

    def seconds(self, read: int, written: int) -> float:
        """As much as possible goes as a copy, and the rest as plain reading or writing."""
        paired = min(read, written)
        return (
            2 * paired / self.copy + (read - paired) / self.read + (written - paired) / self.write
        )

    def __str__(self) -> str:
        read, write, copy = (f"{each / 1e9:.1f}" for each in (self.read, self.write, self.copy))
        return f"{read} GB/s read, {write} written, {copy} copied"
