"""The reference for Python. A public name without a docstring is a warning."""

import ast
import inspect
import re
import sys
from pathlib import Path
from typing import Any

import crosscast
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective


def restore_modules() -> None:
    """The package claims its classes, but the comments on their fields are in their own modules."""
    for name in crosscast.__all__:
        if isinstance(thing := getattr(crosscast, name), type):
            definition = f"class {name}("
            modules = (each for key, each in sys.modules.items() if key.startswith("crosscast._"))
            thing.__module__ = next(
                each.__name__
                for each in modules
                if str(each.__file__).endswith(".py") and definition in inspect.getsource(each)
            )


def require_text(app: Sphinx, kind: str, name: str, thing: Any, _: Any, lines: list[str]) -> None:
    if not any(lines):
        logging.getLogger(__name__).warning("%s has no docstring", name)


def name_aliases(*event: Any) -> tuple[str | None, ...]:
    """Autodoc leaves its own wrapper around an alias that is part of a union."""
    return tuple(
        text and re.sub(r"TypeAliasForwardRef\('(\w+)'\)", r"\1", text) for text in event[-2:]
    )


class Builtins(SphinxDirective):
    """They are made at run time, so only their stubs have their signatures."""

    def run(self) -> list[nodes.Node]:
        stubs = ast.parse(Path(crosscast.__file__).with_name("_builtins.pyi").read_text())
        return self.parse_text_to_nodes(
            "".join(
                f".. py:function:: {each.name}({ast.unparse(each.args)})\n\n"
                f"   {ast.get_docstring(each)}\n\n"
                for each in stubs.body
                if isinstance(each, ast.FunctionDef)
            )
        )


def setup(app: Sphinx) -> None:
    restore_modules()
    app.add_directive("builtins", Builtins)
    app.connect("autodoc-process-docstring", require_text)
    app.connect("autodoc-process-signature", name_aliases)
