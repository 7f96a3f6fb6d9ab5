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
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from native import DEFAULT_PREFIX, Runtime
from results import Result, geometric_mean, table

DOCS = Path(__file__).resolve().parent.parent / "docs"
# Each is a function of that name, in the module given.
SECTIONS = {
    "common": "copies",
    "pairs": "copies",
    "safe_casts": "copies",
    "sizes": "copies",
    "transposes": "copies",
    "layouts": "copies",
    "new_arrays": "copies",
    "overheads": "copies",
    "expressions": "formulas",
    "algorithms": "formulas",
    "checkpoint": "checkpoint",
    "opencl_copies": "opencl",
    "opencl_computations": "opencl",
}


def start(prefix: Path, log2_size: int) -> tuple[Any, str]:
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
    import_module("numexpr").set_num_threads(threads)

    native = Runtime(prefix)
    peak = import_module("peak_bandwidth").PeakBandwidth(native, threads)
    bench = import_module("peers").Bench(
        native, peak, ThreadPoolExecutor(threads), threads, log2_size
    )
    peers = "numpy", "ml_dtypes", "torch", "jax", "pyarrow", "numexpr", "pyopencl"
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in peers)
    machine = f"{native.describe('cpu')}, {threads} threads"
    return bench, f"{machine}. The peak bandwidth is {bench.peak}.\nPeers: {versions}.\n"


def markdown(section: str, results: list[Result]) -> str:
    if section not in ("pairs", "sizes"):
        return table(results)
    results = sorted(results, key=lambda result: result.speedup)
    behind = sum(result.speedup < 1 for result in results)
    lowest = [dataclasses.replace(result, seconds_at_peak=0) for result in results[:10]]
    close = sum(0.9 <= result.speedup < 1 for result in results)
    return (
        f"The geometric mean of the speedups is {geometric_mean(results):.2f}×. "
        f"Of {len(results)} cases, {behind} are behind the fastest peer,\n"
        f"{close} of them by less than 10%. The lowest:\n\n{table(lowest)}"
    )


def publish(record: dict[str, Any]) -> None:
    sections = {name: [Result(**each) for each in record[name]] for name in SECTIONS}
    texts = {name: markdown(name, results) for name, results in sections.items()}
    page = (DOCS / "performance.md").read_text()
    for name, text in {"machine": record["machine"], **texts}.items():
        page = re.sub(f"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", rf"\g<1>{text}\2", page)
    (DOCS / "performance.md").write_text(page)
    charts = import_module("charts")
    charts.draw_pairs(sections["pairs"], DOCS / "pairs.png")
    charts.draw_sizes(sections["sizes"], DOCS / "sizes.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=SECTIONS, default=SECTIONS, metavar="SECTION")
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="the build tree")
    parser.add_argument("--log2-size", type=int, default=26, help="of the number of elements")
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()

    file = arguments.prefix / "benchmarks.json"
    record = json.loads(file.read_text()) if file.exists() else {}
    if arguments.only:
        bench, record["machine"] = start(arguments.prefix.resolve(), arguments.log2_size)
        print(record["machine"], flush=True)
    for section in arguments.only:
        results = list(getattr(import_module(SECTIONS[section]), section)(bench))
        print(f"## {section}\n\n{markdown(section, results)}", flush=True)
        record[section] = [dataclasses.asdict(result) for result in results]
        file.write_text(json.dumps(record, indent=1))
    if arguments.publish:
        publish(record)


if __name__ == "__main__":
    main()
