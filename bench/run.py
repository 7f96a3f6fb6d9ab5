"""Measures Crosscast beside its peers. docs/performance.md has the method.

Results gather in PREFIX/benchmarks.json. With --publish, the manual's tables and charts are
rewritten from that file.
"""

import argparse
import dataclasses
import json
import os
import re
import sys
from importlib import import_module, metadata
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from case import Bench
from native import DEFAULT_PREFIX, Runtime
from results import Result, table
from sections import SECTIONS, add_options, cases

DOCS = Path(__file__).resolve().parent.parent / "docs"


def start(prefix: Path) -> tuple[Runtime, Any, str]:
    """Gives every library the threads of the affinity mask. It must come before any is imported:

    even NumPy may load OpenMP, whose threads would then spin for 0.2 s after each job.
    """
    threads = len(os.sched_getaffinity(0))
    os.environ.update(
        JAX_ENABLE_X64="1", JAX_PLATFORMS="cpu", KMP_BLOCKTIME="5", GOMP_SPINCOUNT="100000"
    )
    os.environ["PYTHONPATH"] = str(prefix / "python")
    sys.path.insert(0, os.environ["PYTHONPATH"])
    import_module("torch").set_num_threads(threads)

    native = Runtime(prefix)
    peers = import_module("peers").Peers(native, threads)
    names = "numpy", "ml_dtypes", "torch", "torchao", "jax", "pyarrow", "pyopencl"
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in names)
    machine = f"{native.describe('cpu')}, {threads} threads"
    return native, peers, f"{machine}. The peak bandwidth is {peers.peak}.\nPeers: {versions}.\n"


def markdown(section: str, results: list[Result]) -> str:
    if section in ("layouts", "reductions", "expressions", "bfloat16_expressions"):
        mean = geometric_mean(result.speedup for result in results)
        return f"The geometric mean of the speedups is {mean:.2f}×.\n\n{table(results)}"
    if section == "sweep":
        by_size = groupby(results, lambda result: result.label.rpartition(", ")[2])
        return "\n".join(
            f"### At {size} elements\n\n{worst_of(list(part))}" for size, part in by_size
        )
    return worst_of(results) if section in ("pairs", "sizes") else table(results)


def worst_of(results: list[Result]) -> str:
    results = sorted(results, key=lambda result: result.speedup)
    behind = sum(result.is_behind for result in results)
    lowest = [dataclasses.replace(result, seconds_at_peak=0) for result in results[:10]]
    mean = geometric_mean(result.speedup for result in results)
    return (
        f"Crosscast is behind in {behind} of {len(results)} cases, and the geometric mean of the "
        f"speedups is {mean:.2f}×. These are the lowest.\n\n{table(lowest)}"
    )


def publish(record: dict[str, Any]) -> None:
    """A section that the record lacks stays as it is."""
    measured = [name for name in record if name.partition(".")[0] in SECTIONS]
    sections = {name: [Result(**each) for each in record[name]] for name in measured}
    texts = {name: markdown(name, results) for name, results in sections.items()}
    page = (DOCS / "performance.md").read_text()
    for name, text in {"machine": record["machine"], **texts}.items():
        page = re.sub(f"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", rf"\g<1>{text}\2", page)
    (DOCS / "performance.md").write_text(page)
    charts = import_module("charts")
    for name, draw in ("pairs", charts.draw_pairs), ("sizes", charts.draw_sizes):
        if name in sections:
            draw(sections[name], DOCS / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="the build tree")
    parser.add_argument("--publish", action="store_true")
    parser.add_argument("--variant", help="keeps the results apart, under SECTION.VARIANT")
    arguments = parser.parse_args()

    file = arguments.prefix / "benchmarks.json"
    record = json.loads(file.read_text()) if file.exists() else {}
    if arguments.only:
        native, peers, machine = start(arguments.prefix.resolve())
        if not arguments.variant or "machine" not in record:
            record["machine"] = machine
        bench = Bench(native, arguments.log2_size, scratch=native.prefix)
        print(machine, flush=True)
    for section in arguments.only:
        results = [result for case in cases(section, bench) for result in case.measure(peers)]
        print(f"## {section}\n\n{markdown(section, results)}", flush=True)
        name = f"{section}.{arguments.variant}" if arguments.variant else section
        record[name] = [dataclasses.asdict(result) for result in results]
        file.write_text(json.dumps(record, indent=1))
    if arguments.publish:
        publish(record)


if __name__ == "__main__":
    main()
