"""Follows a tutorial as a reader would, in an empty folder and with a new installation.

usage: run_tutorial.py PAGE BUILD_DIR NEED     It is skipped unless the command NEED succeeds.

A listing is saved under the name in its first line. In a console block, each line that starts with
`$` is run, and must succeed and print the lines that follow it, where `...` stands for anything.
"""

import doctest
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77


def shell(command):
    return subprocess.run(
        ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def run_console(block):
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
        done = shell(command)
        print(f"$ {command}\n{done.stdout[-2000:]}", flush=True)
        expected = expected.replace("...\n", "...")
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        if done.returncode or not doctest.OutputChecker().check_output(
            expected, done.stdout, flags
        ):
            sys.exit(f"That gave the status {done.returncode}, and the page shows:\n{expected}")


def follow(page):
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "console":
            run_console(block)
        elif language != "sh":  # Those take too long.
            Path(block.split(maxsplit=2)[1]).write_text(block)


def main():
    page, build, need = sys.argv[1:]
    text = Path(page).read_text()
    with tempfile.TemporaryDirectory() as prefix, tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["cmake", "--install", build, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL
        )
        os.chdir(folder)
        os.environ["PATH"] = f"{prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
        os.environ["PYTHONPATH"] = f"{build}/python"
        if (tried := shell(need)).returncode:
            print(f"Skipped: `{need}` failed: {tried.stdout[-300:]}")
            sys.exit(SKIPPED)
        follow(text)


main()
