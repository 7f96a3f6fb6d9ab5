"""Fails unless every link of some pages leads to a file or a heading within a root folder.

usage: check_links.py ROOT PATTERN...     The patterns name the pages, relative to the root.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def without_code_blocks(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page: Path) -> set[str]:
    if page.suffix != ".md":
        return set()
    titles = re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def dead_links(root: Path, page: Path) -> Iterator[str]:
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        is_there = target.exists() and target.is_relative_to(root)
        if not is_there or (anchor and anchor not in anchors(target)):
            yield f"{page.relative_to(root)} has a dead link to {link}"


def problems(root: Path, patterns: list[str]) -> Iterator[str]:
    for pattern in patterns:
        pages = sorted(root.glob(pattern))
        if not pages:
            yield f"{root} has no page {pattern}"
        for page in pages:
            yield from dead_links(root, page)


sys.exit("\n".join(problems(Path(sys.argv[1]).resolve(), sys.argv[2:])) or None)
