"""Fails if a file includes a header that docs/architecture.md does not let its folder include."""

import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = ["sdk/include", "core/include"]
APPLICATION = [*PUBLIC, "formats/include", "conformance/include"]

# The folders of core/src. Each may include only those before it.
CORE = [
    "core/src/values",
    "core/src/backend",
    "core/src/routing",
    "core/src/runtime",
    "core/src/copy",
    "core/src/array",
    "core/src/kernel",
    "core/src/function",
    "core/src/expression",
    "core/src/algorithms",
    "core/src/quantization",
    "core/src/stream",
    "core/src/c_api",
]

# The same for formats/src, whose own files may include them all.
FORMATS = ["formats/src/io", "formats/src/files", "formats/src/model", "formats/src/work"]
FORMATS_BASE = [*PUBLIC, "formats/include", "sdk/json", "sdk/threads"]

# These stand for a vendor's plugin, so they use only what is promised: nothing in `detail` either.
KIT_PLUGINS = ["plugins/cuda", "plugins/opencl"]

# For each folder, what it may include besides itself.
ALLOWED = {
    "sdk/include": [],
    "sdk/json": [],
    "sdk/kit/include": ["sdk/include"],
    "sdk/kit": ["sdk/include"],
    "sdk/threads": ["sdk/include"],
    "core/include": ["sdk/include"],
    **{folder: [*PUBLIC, "sdk/json", *CORE[:level]] for level, folder in enumerate(CORE)},
    "plugins/cpu": ["sdk/include", "sdk/kit", "sdk/threads"],
    **{folder: ["sdk/include", "sdk/kit/include"] for folder in KIT_PLUGINS},
    "plugins/gguf": ["sdk/include"],
    "formats/include": PUBLIC,
    **{folder: [*FORMATS_BASE, *FORMATS[:level]] for level, folder in enumerate(FORMATS)},
    "formats/src": FORMATS_BASE,
    "conformance": PUBLIC,
    "cli": [*APPLICATION, "sdk/json"],
    "python": APPLICATION,
    "examples": [*PUBLIC, "formats/include"],
}
# Where each library's headers may be included.
LIBRARIES = {
    "CL/": "plugins/opencl",
    "boost/": "core/src",
    "cuda.h": "plugins/cuda",
    "hwy/": "plugins/cpu",
    "nlohmann/": "sdk/json",
    "nvrtc.h": "plugins/cuda",
    "oneapi/": "sdk/threads",
    "unzip.h": "formats/src",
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
                ROOT / "sdk/kit/include",
                ROOT / "core/src",
                ROOT / "formats/src",
                *(ROOT / each for each in APPLICATION),
            ]
            header = next((base / name for base in bases if (base / name).is_file()), None)
            if header is None:
                is_allowed = all(
                    folder.startswith(home)
                    for start, home in LIBRARIES.items()
                    if name.startswith(start)
                )
            else:
                homes = [folder, *ALLOWED[folder]]
                is_allowed = any(header.resolve().is_relative_to(ROOT / home) for home in homes)
            is_unpromised = folder in [*KIT_PLUGINS, "plugins/gguf"] and "/detail/" in name
            if not is_allowed or is_unpromised:
                yield f"{file.relative_to(ROOT)} may not include {name}"


def unlisted_core_folders() -> Iterator[str]:
    for path in sorted((ROOT / "core/src").iterdir()):
        if str(path.relative_to(ROOT)) not in CORE:
            yield f"{path.relative_to(ROOT)} has no place among the layers"


if __name__ == "__main__":
    problems = [*unlisted_core_folders(), *(line for each in ALLOWED for line in breaches(each))]
    raise SystemExit("\n".join(problems) or None)
