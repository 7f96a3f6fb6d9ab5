import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["CROSSCAST_PROGRAM"]).resolve()


@pytest.fixture
def crosscast(tmp_path, monkeypatch):
    """Runs the program in an empty folder, and gives its messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stderr

    return run
