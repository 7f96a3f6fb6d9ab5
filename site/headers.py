"""The reference for C++ and C: runs Doxygen on the public headers, and has Breathe show them.

A page names its headers with `.. headers:: PATTERN...`. A public name with no comment is a warning.
"""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

ROOT = Path(__file__).parents[1]
LOG = logging.getLogger(__name__)

#: Each by the name that includes it. The language of function bodies has pages of its own.
HEADERS = {
    str(path.relative_to(ROOT / folder)): path
    for folder in ("core/include", "formats/include", "sdk/include", "sdk/kit/include")
    for path in sorted((ROOT / folder).rglob("*.h*"))
    if not {"detail", "dialect"} & {*path.relative_to(ROOT).parts, path.stem}
}
_shown: set[str] = set()


def needs_comment(member: ElementTree.Element, header: str) -> bool:
    """The fields of a C struct, other than its functions, are shown with the struct's comment."""
    name, kind = member.findtext("name", ""), member.get("kind")
    arguments = member.findtext("argsstring", "")
    is_c_field = header.endswith(".h") and kind == "variable" and ")(" not in arguments
    is_undefined = kind == "define" and f"#undef {name}\n" in (ROOT / header).read_text()
    is_deduction_guide = "->" in arguments and not member.findtext("type")
    is_no_name = name.startswith(("@", "~")) or arguments.endswith("=delete")
    return member.get("prot") == "public" and not (
        is_c_field or is_undefined or is_deduction_guide or is_no_name
    )


def undocumented(folder: Path) -> Iterator[str]:
    """One comment serves all the overloads of a name."""
    texts: dict[tuple[str, str], str] = defaultdict(str)
    for file in folder.glob("*.xml"):
        for compound in ElementTree.parse(file).iter("compounddef"):
            owner = compound.findtext("compoundname", "")
            is_type = compound.get("kind") in ("class", "struct")
            for each in [compound] * is_type + list(compound.iter("memberdef")):
                header = each.findall("location")[0].attrib["file"]
                if compound.get("prot") != "private" and needs_comment(each, header):
                    name = each.findtext("name", "")
                    parts = each.findall("briefdescription") + each.findall("detaileddescription")
                    key = header, f"{owner}::{name}".rstrip(":") if is_type else name
                    texts[key] += "".join(text for part in parts for text in part.itertext())
    yield from (f"{header}: {name}" for (header, name), text in texts.items() if not text.strip())


def drop_private_parts(file: Path) -> None:
    """Doxygen's XML has them whatever its settings say, and Breathe would show them."""
    tree = ElementTree.parse(file)
    for parent in list(tree.iter()):
        for child in list(parent):
            is_friend_class = child.get("kind") == "friend" and not child.findtext("argsstring")
            is_private = child.get("prot") == "private" or child.get("kind", "").startswith(
                "private"
            )
            if child.tag in ("sectiondef", "memberdef", "innerclass") and (
                is_private or is_friend_class
            ):
                parent.remove(child)
    tree.write(file, encoding="utf-8")


def run_doxygen(headers: list[Path], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    inputs = " ".join(f'"{path}"' for path in headers)
    settings = f'INPUT = {inputs}\nOUTPUT_DIRECTORY = "{folder}"\nSTRIP_FROM_PATH = "{ROOT}"\n'
    settings += (ROOT / "site/Doxyfile").read_text()
    subprocess.run(["doxygen", "-"], input=settings, text=True, check=True)
    for file in (folder / "xml").glob("*.xml"):
        drop_private_parts(file)
    return folder / "xml"


class Headers(SphinxDirective):
    """Each page has its own run of Doxygen, since Breathe knows a file only by its last name."""

    required_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        names = [
            name
            for pattern in self.arguments[0].split()
            for name in HEADERS
            if Path("/", name).match(pattern)
        ]
        _shown.update(names)
        page = self.env.docname
        folder = run_doxygen([HEADERS[name] for name in names], self.env.doctreedir / "xml" / page)
        self.config.breathe_projects[page] = folder
        for name in sorted(undocumented(folder)):
            LOG.warning("%s has no comment", name)
        text = "".join(
            f"``<{name}>``\n{'-' * 80}\n\n"
            f".. doxygenfile:: {Path(name).name}\n   :project: {page}\n\n"
            for name in names
        )
        return self.parse_text_to_nodes(text, allow_section_headings=True)


def warn_of_headers_left_out(app: Sphinx, environment: object) -> None:
    for name in sorted(HEADERS.keys() - _shown):
        LOG.warning("no page of the reference shows <%s>", name)


def setup(app: Sphinx) -> None:
    app.add_directive("headers", Headers)
    app.connect("env-check-consistency", warn_of_headers_left_out)
