"""Runs this folder's tests for CTest, or tells it that they were skipped."""

import sys
from importlib.util import find_spec
from pathlib import Path

SKIPPED = 77
NEEDED = "gguf", "ml_dtypes", "numpy", "pytest", "safetensors"

if missing := [m for m in NEEDED if not find_spec(m)]:
    print(f"Skipped: {sys.executable} lacks {', '.join(missing)}; set CROSSCAST_TEST_PYTHON")
    sys.exit(SKIPPED)
else:
    import pytest

    sys.exit(pytest.main([str(Path(__file__).parent), "-q", "-rfEs", "-p", "no:cacheprovider"]))
