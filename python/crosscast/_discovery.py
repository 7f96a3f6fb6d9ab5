"""The plugins that installed distributions offer, through the entry-point group crosscast.plugins.

Every runtime needs them, even for work on the host, and importing importlib.metadata takes far
longer than such a program's first copy. So this reads the distributions' entry_points.txt itself.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

# pathlib, too, is slow to import.
# ruff: noqa: PTH100, PTH113, PTH117, PTH123, PTH208

_SECTION = "[crosscast.plugins]"


class EntryPoint(NamedTuple):
    name: str
    value: str
    distribution: str


def warn(message: str) -> None:
    import logging

    logging.getLogger("crosscast").warning("%s", message)


def offered_plugins(is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """The name and the file of each that is wanted. A broken one is a warning, and is left out."""
    if os.environ.get("CROSSCAST_DISCOVERY", "").lower() in ("0", "off", "false", "no"):
        return
    owners: dict[str, str] = {}
    for point in _entry_points():
        try:
            if point.name in owners:
                raise ValueError(f"{owners[point.name]} has a plugin of that name already")
            if not is_wanted(point.name):
                continue
            file = _locate(point)
        except (Exception, SystemExit) as error:  # It may have run any code.
            reason = f"{type(error).__name__}: {error}"
            warn(f"ignored the Crosscast plugin {point.name} of {point.distribution}: {reason}")
        else:
            owners[point.name] = point.distribution
            yield point.name, file


def _metadata_folders() -> Iterator[tuple[str, str]]:
    """Each distribution's name and folder. As for imports, the first on sys.path hides the rest."""
    seen = set()
    for folder in sys.path:
        if not isinstance(folder, str) or not os.path.isabs(folder):
            continue  # Nothing is looked for in the working directory.
        try:
            children = os.listdir(folder)
        except OSError:
            continue
        for child in sorted(c for c in children if c.endswith((".dist-info", ".egg-info"))):
            name = child.rpartition(".")[0].partition("-")[0].lower().replace(".", "_")
            if name not in seen:
                seen.add(name)
                yield name, f"{folder}/{child}"


def _entry_points() -> Iterator[EntryPoint]:
    for distribution, folder in _metadata_folders():
        try:
            with open(f"{folder}/entry_points.txt", "rb", buffering=0) as file:
                text = file.read().decode(errors="replace")
        except OSError:
            continue
        if _SECTION not in text:
            continue
        section = ""
        for line in map(str.strip, text.splitlines()):
            if line.startswith("["):
                section = line
            elif section == _SECTION and line and not line.startswith(("#", ";")):
                name, _, value = line.partition("=")
                yield EntryPoint(name.strip().lower(), value.strip(), distribution)


def _locate(point: EntryPoint) -> str:
    """A package holds libcrosscast_NAME.so. `module:object` is a path, or a function for one."""
    import importlib.util

    reference = point.value.partition("[")[0]  # Extras mean nothing here.
    module, _, attributes = map(str.strip, reference.partition(":"))
    if attributes:
        found: object = importlib.import_module(module)
        for attribute in attributes.split("."):
            found = getattr(found, attribute)
        path = found() if callable(found) else found
        if not isinstance(path, str | os.PathLike) or not os.path.isabs(path):
            raise TypeError(f"{point.value} must give an absolute path, not {path!r}")
        candidates = [os.fsdecode(path)]
    else:
        spec = importlib.util.find_spec(module)
        if spec is None or not spec.submodule_search_locations:
            raise ModuleNotFoundError(f"there is no package named {module!r}")
        name = f"libcrosscast_{point.name}.so"
        candidates = [os.path.abspath(f"{each}/{name}") for each in spec.submodule_search_locations]
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    raise FileNotFoundError(f"there is no file {' or '.join(candidates)}")
