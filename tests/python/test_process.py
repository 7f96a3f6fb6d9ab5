import ast
import doctest
import re
import threading
from pathlib import Path

import crosscast as xc
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def test_importing_loads_no_plugin_and_host_work_no_driver(python):
    python("""
import sys, crosscast as xc
assert "numpy" not in sys.modules and "libcrosscast_cpu" not in open("/proc/self/maps").read()
xc.asarray([1]).to(dtype="int8")
loaded = open("/proc/self/maps").read()
assert "libcrosscast_cpu" in loaded and "_opencl" not in loaded and "_cuda" not in loaded
""")


def test_it_works_after_fork(python):
    python("""
import os, crosscast as xc
work = lambda: xc.sum(xc.full(1 << 23, 1, "int8").to(dtype="float32")) == 1 << 23
assert work()
if (child := os.fork()) == 0:
    os._exit(0 if work() else 1)
assert os.waitpid(child, 0)[1] == 0 and work()
""")


def test_it_exits_cleanly_with_arrays_alive(python):
    python("""
import builtins, numpy as np, crosscast as xc
cycle = [xc.asarray(np.arange(9)).to(device) for device in xc.devices()]
cycle += [cycle, xc.asarray(np.arange(9)) + 1, cycle[0].__dlpack__(), np.from_dlpack(cycle[0])]
builtins.kept = xc.asarray(bytearray(9)).numpy()
""")


def test_other_threads_run_during_work():
    """The function ends when it sees a write that only another Python thread can make."""
    flags = np.zeros(2, np.int32)
    wait = xc.function("""int wait(int limit, int* flags) {
      atomic_xchg(flags, 1);
      while (atomic_add(flags + 1, 0) == 0 && limit > 0) --limit;
      return limit;
    }""")

    def answer():
        while flags[0] == 0:
            pass
        flags[1] = 1

    threading.Thread(target=answer, daemon=True).start()
    assert xc.evaluate(wait([2**31 - 1], flags)).item() > 0


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/algorithms.md",
        "docs/files.md",
        "docs/indexing.md",
        "docs/python.md",
        "docs/quantization.md",
    ],
)
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})


def test_the_stubs_have_every_name_of_the_compiled_module():
    def names_in(node, owner=""):
        for each in node.body:
            name = getattr(each, "name", None) or getattr(getattr(each, "target", None), "id", "")
            yield owner + name
            if isinstance(each, ast.ClassDef):
                yield from names_in(each, f"{name}.")

    compiled = set(vars(xc._core))
    for name, thing in vars(xc._core).items():
        compiled |= {f"{name}.{each}" for each in vars(thing)} if isinstance(thing, type) else set()
    stubs = ast.parse((ROOT / "python/crosscast/_core.pyi").read_text())
    assert {name for name in compiled if "__" not in name} - set(names_in(stubs)) == set()


def test_the_docstrings_example_runs():
    assert doctest.testmod(xc) == (0, 2)
