"""Fails unless the code in the plugin guides is the examples' own, which the tests build."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDES = ["docs/plugins.md", "docs/kit.md"]
EXAMPLES = ["sdk/example_plugin*/*", "plugins/opencl/*"]


def words_of(text: str) -> str:
    return " ".join(text.split())


def strange_excerpts() -> Iterator[str]:
    files = [file for pattern in EXAMPLES for file in ROOT.glob(pattern) if file.is_file()]
    examples = [words_of(file.read_text()) for file in files]
    for guide in GUIDES:
        text = (ROOT / guide).read_text()
        for excerpt in re.findall(r"```(?:cpp|cmake)\n(.*?)```", text, re.DOTALL):
            if not any(words_of(excerpt) in example for example in examples):
                yield f"no example has this part of {guide}:\n{excerpt}"


sys.exit("\n".join(strange_excerpts()) or None)
