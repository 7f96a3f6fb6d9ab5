"""Runs the program that CROSSCAST_PROGRAM names."""

import json
import os
import subprocess
from pathlib import Path

PROGRAM = str(Path(os.environ["CROSSCAST_PROGRAM"]).resolve())


def crosscast(*arguments, status=0, **options):
    result = subprocess.run([PROGRAM, *arguments], capture_output=True, encoding="utf-8", **options)
    assert result.returncode == status, result.stderr
    return result


def convert(*arguments):
    """Returns the messages."""
    result = crosscast("convert", *arguments)
    assert result.stdout == ""
    return result.stderr


def report(*arguments, status=0):
    """What `inspect` or `diff` prints as JSON, with its tensors by name."""
    found = json.loads(crosscast(*arguments, "--json", status=status).stdout)
    return {**found, "tensors": {tensor["name"]: tensor for tensor in found["tensors"]}}


def folder_contents(folder="."):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in Path(folder).rglob("*")
    }


def refused(*arguments, status=2, **options):
    """Returns the message of a conversion that must fail, in one line, and change no file."""
    before = folder_contents()
    result = crosscast("convert", *arguments, status=status, **options)
    assert folder_contents() == before
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    return result.stderr
