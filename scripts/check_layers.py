"""Fails if a file includes a header that docs/architecture.md does not let its folder include."""

import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = ["sdk/include", "core/include"]
APPLICATION = [*PUBLIC, "formats/include", "conformance/include"]

# For each folder, what it may include besides itself.
ALLOWED = {
    "sdk/include": [],
    "sdk/kit": ["sdk/include"],
    "core/include": ["sdk/include"],
    "core/src": PUBLIC,
    "plugins/cpu": ["sdk/include", "sdk/kit"],
    "plugins/cuda": ["sdk/include", "sdk/kit"],
    "plugins/opencl": ["sdk/include", "sdk/kit"],
    "formats": PUBLIC,
    "conformance": PUBLIC,
    "cli": APPLICATION,
    "python": APPLICATION,
    "examples": PUBLIC,
}
# Where each library's headers may be included.
LIBRARIES = {
    "CL/": "plugins/opencl",
    "boost/": "core/src",
    "cuda.h": "plugins/cuda",
    "hwy/": "plugins/cpu",
    "nvrtc.h": "plugins/cuda",
    "oneapi/": "plugins/cpu",
}


def breaches(folder: str) -> Iterator[str]:
    for file in sorted((ROOT / folder).rglob("*")):
        if file.suffix not in (".h", ".hpp", ".cpp", ".cu"):
            continue
        for name in re.findall(r'^#include [<"](.*)[>"]', file.read_text(), re.MULTILINE):
            bases = [
                file.parent,
                ROOT / folder,
                ROOT / "sdk",
                *(ROOT / each for each in APPLICATION),
            ]
            header = next((base / name for base in bases if (base / name).is_file()), None)
            if header is None:
                is_allowed = all(
                    folder == home for start, home in LIBRARIES.items() if name.startswith(start)
                )
            else:
                homes = [folder, *ALLOWED[folder]]
                is_allowed = any(header.resolve().is_relative_to(ROOT / home) for home in homes)
            if not is_allowed:
                yield f"{file.relative_to(ROOT)} may not include {name}"


if __name__ == "__main__":
    raise SystemExit("\n".join(line for folder in ALLOWED for line in breaches(folder)) or None)
