"""The program as a process: its terminal, its signals and its limits."""

import contextlib
import json
import os
import pty
import re
import resource
import signal
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, convert, refused
from tensor_files import append_zeros, entry, read_header, write_safetensors, write_zeros

MIB = 2**20


class Terminal:
    """A conversion whose messages go to a terminal."""

    def __init__(self, *arguments, columns=80):
        self.screen = ""
        self.descriptor, other_end = pty.openpty()
        termios.tcsetwinsize(other_end, (24, columns))
        self.process = subprocess.Popen(
            [PROGRAM, "convert", *arguments], stderr=other_end, preexec_fn=self.heed_signals
        )
        os.close(other_end)

    @staticmethod
    def heed_signals():
        """A test run in the background inherits some as ignored."""
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    def read(self):
        """Returns False once the program has gone."""
        try:
            text = os.read(self.descriptor, 4096).decode()
        except OSError:
            return False
        self.screen += text
        return text != ""

    def wait(self):
        while self.read():
            pass
        return self.process.wait()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.descriptor)


@pytest.fixture
def in_mid_write():
    """A long conversion that has written some of its data, and must leave the old output."""
    write_zeros("in.npy", (2**30,), "<f8")
    Path("out.npy").write_text("old")
    with contextlib.closing(Terminal("in.npy", "out.npy", "--dtype", "int8")) as terminal:
        while not re.search(r"[MG]iB of", terminal.screen):
            assert terminal.read(), terminal.screen
        yield terminal
    assert Path("out.npy").read_bytes() == b"old"
    assert sorted(path.name for path in Path().iterdir()) == ["in.npy", "out.npy"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_conversion_cleans_up_and_dies_of_the_signal(in_mid_write, number):
    in_mid_write.process.send_signal(number)
    assert in_mid_write.wait() == -number
    assert in_mid_write.screen.endswith("   \r")


@pytest.fixture
def unnamed_files():
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no O_TMPFILE")


def test_a_killed_conversion_leaves_nothing(unnamed_files, in_mid_write):
    in_mid_write.process.kill()
    assert in_mid_write.wait() == -signal.SIGKILL


def test_an_input_that_shrinks_is_an_error(in_mid_write):
    os.truncate("in.npy", 1000)
    assert in_mid_write.wait() == 2
    assert "in.npy: shrank while it was read" in in_mid_write.screen


def test_no_room_for_the_output_is_an_error():
    write_zeros("in.npy", (MIB,), "<f4")
    Path("out.npy").write_text("old")
    message = refused(
        "in.npy",
        "out.npy",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB)),
    )
    assert f"out.npy: cannot make room for {4 * MIB + 128} bytes" in message
    assert f"may write files of up to {MIB}; raise the limit" in message


@pytest.mark.parametrize("columns", [80, 20])
def test_a_terminal_gets_a_bar_that_the_summary_replaces(columns):
    write_zeros("in.npy", (MIB,), "<f4")
    with contextlib.closing(Terminal("in.npy", "out.npy", columns=columns)) as terminal:
        assert terminal.wait() == 0
    _, *bars, blank, summary, _ = terminal.screen.split("\r")
    assert bars[0].startswith("  0% [....")
    assert bars[-1].startswith("100% [####")
    assert max(map(len, bars)) == len(blank) < columns
    assert blank.isspace()
    assert summary.startswith("out.npy: copied 1 tensor")


def test_a_pipe_gets_only_the_summary():
    write_zeros("in.npy", (MIB,), "<f4")
    assert re.fullmatch(
        r"out.npy: converted 1 of 1 tensor to bfloat16 on cpu, 4.0 MiB -> 2.0 MiB in [\d.]+ s\n",
        convert("in.npy", "out.npy", "--dtype", "bf16"),
    )


def test_one_core_is_enough():
    values = np.arange(MIB)
    np.save("in.npy", values)
    subprocess.run(
        [PROGRAM, "convert", "in.npy", "out.npy", "--dtype", "int32"],
        check=True,
        preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]),
    )
    assert np.array_equal(np.load("out.npy"), values)


# A child's peak starts at its parent's, so the parent is a fresh interpreter.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_memory(*arguments):
    if re.search(rb"__[at]san_init", Path(PROGRAM).read_bytes()):
        pytest.skip("a sanitizer's own memory would count")
    command = [sys.executable, "-c", MEASURE, PROGRAM, "convert", *arguments]
    return 1024 * int(subprocess.check_output(command))


@pytest.mark.parametrize("fortran_order", [False, True])
def test_memory_is_bounded_for_a_large_array(fortran_order):
    write_zeros("in.npy", (9000, 9000), ">f8", fortran_order)
    assert peak_memory("in.npy", "out.safetensors", "--dtype", "f32") <= 256 * MIB
    assert read_header("out.safetensors")[0]["in"] == entry("F32", [9000, 9000], 0, 324_000_000)


def test_memory_is_bounded_for_the_largest_header():
    write_safetensors("in.safetensors", b'{"__metadata__":{"a":"%s"}}' % (b"x" * 99_999_975))
    assert peak_memory("in.safetensors", "out.safetensors") <= 256 * MIB
    assert Path("out.safetensors").stat().st_size == 8 + 100_000_000


@pytest.mark.parametrize(("count", "length", "rank"), [(1, 33_333_300, 1), (250_000, 68, 64)])
def test_memory_is_bounded_for_a_header_full_of_names_and_shapes(count, length, rank):
    fields = json.dumps(entry("U8", [0] * rank, 0, 0), separators=",:")
    text = ",".join(f'"{k:06}{"€" * length}":{fields}' for k in range(count))
    write_safetensors("in.safetensors", b"{%s}" % text.encode())
    assert peak_memory("in.safetensors", "out.safetensors") <= 256 * MIB
    is_unchanged = Path("out.safetensors").read_bytes()[8:].rstrip() == b"{%s}" % text.encode()
    assert is_unchanged


def test_memory_is_bounded_up_to_the_limit_on_tensors():
    def write(count):
        text = b",".join(
            b'"model.layers.%d.self_attn.q_proj.weight":%s%d,%d]}' % (k, fields, 4 * k, 4 * k + 4)
            for k in range(count)
        )
        write_safetensors("in.safetensors", b"{%s}" % text)
        append_zeros("in.safetensors", 4 * count)

    fields = json.dumps(entry("F32", [1, 1], 0, 0)).encode().removesuffix(b"0, 0]}")
    write(250_001)
    assert "limit of 250000 tensors" in refused("in.safetensors", "out.safetensors")
    write(250_000)
    assert peak_memory("in.safetensors", "out.safetensors", "--dtype", "f16") <= 256 * MIB
    assert len(read_header("out.safetensors")[0]) == 250_000
