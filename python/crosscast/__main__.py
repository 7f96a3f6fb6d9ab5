"""The `crosscast` command, which is a native program inside the package."""

import os
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    os.execv(Path(__file__).parent / "bin" / "crosscast", ["crosscast", *sys.argv[1:]])


if __name__ == "__main__":
    main()
