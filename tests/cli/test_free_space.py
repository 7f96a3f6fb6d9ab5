"""Outputs on a small file system, which each test mounts where no other process sees it."""

import shutil
import subprocess
from pathlib import Path

import pytest
from program import PROGRAM
from tensor_files import write_zeros

MIB = 2**20
HEADER = 128


def convert_onto(mount_options, size):
    """Writes `size` bytes to a new file system. Gives the status, the messages and its files."""

    def run(script, *arguments):
        mounted = f"mount {mount_options} none disk && {script}"
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounted, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    Path("disk").mkdir()
    if not shutil.which("unshare") or run("true").returncode != 0:
        pytest.skip("cannot mount a file system here")
    write_zeros("in.npy", (size - HEADER,), "|u1")
    done = run(
        '{ "$0" convert in.npy disk/out.npy; status=$?; ls -A disk; exit $status; }', PROGRAM
    )
    return done.returncode, done.stderr, done.stdout.split()


@pytest.mark.parametrize("options", ["size=1m", "size=1m,nr_inodes=1"])
def test_an_output_that_cannot_fit_is_refused_before_any_space_is_taken(options):
    # With no inode to spare, an attempt even to create the file would give another message.
    status, message, files = convert_onto(f"-t tmpfs -o {options}", MIB + 1)
    assert (status, files) == (2, [])
    assert f"cannot make room for {MIB + 1} bytes: its file system has {MIB} free" in message


@pytest.mark.parametrize("options", ["-t tmpfs -o size=1m", "-t tmpfs -o size=0", "-t ramfs"])
def test_an_output_is_written_if_it_just_fits_or_no_size_is_reported(options):
    status, message, files = convert_onto(options, MIB)
    assert (status, files) == (0, ["out.npy"]), message
