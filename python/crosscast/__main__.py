"""The `crosscast` command, which is a native program inside the package."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from ._discovery import offered_plugins
from ._nvrtc import announce_prefixes


def main() -> NoReturn:
    # The program reads the config, and takes those of them that the config asks for.
    lines = (f"{name}={file}" for name, file in offered_plugins(lambda _: True))
    os.environ["_CROSSCAST_OFFERED_PLUGINS"] = "\n".join(lines)
    announce_prefixes()
    os.execv(Path(__file__).parent / "bin" / "crosscast", ["crosscast", *sys.argv[1:]])


if __name__ == "__main__":
    main()
