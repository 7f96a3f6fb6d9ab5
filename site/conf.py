"""Sphinx's settings for the manual as a site. Its source folder is the root of the project."""

import re
import shutil
import sys
from pathlib import Path

from sphinx.application import Sphinx

sys.path.insert(0, str(Path(__file__).parent))

project = "Crosscast"
html_title = "Crosscast"
html_theme = "furo"
html_show_copyright = False
html_copy_source = False

extensions = ["myst_parser", "sphinx.ext.autodoc", "breathe", "headers", "docstrings"]
root_doc = "README"
include_patterns = ["README.md", "docs/**", "site/*.rst", "sdk/**.md", "tests/**.md"]
exclude_patterns = ["build"]
default_role = "code"
myst_heading_anchors = 3
# Pygments cannot read some excerpts, and Breathe declares a namespace again for each header.
suppress_warnings = ["misc.highlighting_failure", "duplicate_declaration"]

autodoc_member_order = "bysource"
autodoc_type_aliases = {name: name for name in ("DTypeLike", "Mode", "Operand", "Rounding")}
breathe_show_include = False
breathe_domain_by_extension = {"h": "c"}

REFERENCE = ["python", "python-array-api", "cpp", "cpp-files", "cpp-views", "c", "c-files"]
REFERENCE += ["plugin-abi", "plugin-sdk"]


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """The site's contents are the pages that the README lists, and then the reference."""
    if page == root_doc:
        listed = re.findall(r"\]\((docs/[\w-]+)\.md\)", source[0].partition("## Manual")[2])
        for caption, pages in (
            ("Manual", listed),
            ("Reference", [f"site/{name}" for name in REFERENCE]),
        ):
            lines = "\n".join(pages)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{lines}\n```\n"
    elif page.endswith("/README"):
        source[0] = "---\norphan: true\n---\n" + source[0]


def add_index(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
