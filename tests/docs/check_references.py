"""The manual's links lead somewhere, and the plugin guide's code is the examples' own."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name} links to {path}#{anchor}"


def strange_excerpts():
    examples = " ".join(" ".join(f.read_text().split()) for f in ROOT.glob("sdk/example_plugin*/*"))
    guide = (ROOT / "docs/plugins.md").read_text()
    for excerpt in re.findall(r"```(?:cpp|cmake)\n(.*?)```", guide, re.DOTALL):
        if " ".join(excerpt.split()) not in examples:
            yield f"no example has this part of plugins.md:\n{excerpt}"


sys.exit("\n".join([*broken_links(), *strange_excerpts()]) or None)
