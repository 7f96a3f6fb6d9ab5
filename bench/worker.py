"""A process that times the sections' cases on one build, when compare.py says so."""

import os
import signal
import sys
from collections.abc import Iterator
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from case import Bench
from native import Runtime
from results import OURS
from sections import cases
from timing import Work, time_call


class Worker:
    """It is stopped between its turns, so that none of its threads can spin during another's."""

    def __init__(self, prefix: Path, module_prefix: Path, log2_size: int, scratch: Path) -> None:
        self._prefix = prefix
        context = get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(far_end, prefix, module_prefix, log2_size, scratch)
        )
        self._process.start()
        far_end.close()

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def next_case(self, section: str) -> str | None:
        """Sets the section's next case up, and gives its label. None is the section's end."""
        label: str | None = self._ask(section)
        return label

    def take_turn(self) -> float:
        """The seconds of a call in the current case."""
        return float(self._ask(None))

    def _ask(self, request: str | None) -> Any:
        pid = self._process.pid
        assert pid is not None
        try:
            os.kill(pid, signal.SIGCONT)
            self._pipe.send(request)
            reply = self._pipe.recv()
        except (EOFError, OSError):
            raise SystemExit(f"The worker for {self._prefix} has failed.") from None
        os.kill(pid, signal.SIGSTOP)
        os.waitid(os.P_PID, pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        return reply


def _require_only_libraries_of(prefix: Path) -> None:
    """With the other build's library or plugins, a build would be compared with itself."""
    for line in Path("/proc/self/maps").read_text().splitlines():
        file = Path(line.split(maxsplit=5)[-1])
        is_product = file.name.startswith("libcrosscast") and "_bench" not in file.name
        if is_product and not file.is_relative_to(prefix):
            raise SystemExit(f"{file} was loaded for {prefix}; unset what points to it.")


def _our_work(section: str, bench: Bench) -> Iterator[tuple[str, Work]]:
    for case in cases(section, bench):
        for way, work in case.ours.items():
            yield case.label if way == OURS else f"{case.label}: {way}", work


def _serve(
    pipe: Connection, prefix: Path, module_prefix: Path, log2_size: int, scratch: Path
) -> None:
    # In a group of its own it gets no Ctrl-C, and is ended even when stopped if its parent dies.
    os.setpgid(0, 0)
    # The time of an import must not depend on which tree has bytecode, and neither is written to.
    sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.path.insert(0, str(prefix / "python"))
    os.environ["PYTHONPATH"] = sys.path[0]
    bench = Bench(Runtime(prefix, module_prefix=module_prefix), log2_size, scratch)

    section = pipe.recv()
    while True:
        for label, work in _our_work(section, bench):
            work()  # It may compile a kernel or load a plugin.
            _require_only_libraries_of(prefix)
            estimate = time_call(work)
            pipe.send(label)
            while pipe.recv() is None:
                # The first sample of a turn wakes the threads, and fills the caches again.
                seconds = min(time_call(work, estimate) for _ in range(2))
                estimate = min(estimate, seconds)
                pipe.send(seconds)
        pipe.send(None)
        section = pipe.recv()
