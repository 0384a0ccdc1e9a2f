"""Sphinx's settings."""

import re
from typing import Any

import fastseg

project, release = "fastseg", fastseg.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
myst_heading_anchors = 3

autodoc_default_options = {"members": True, "inherited-members": "BaseException, ValueError"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # The docstrings give shapes and units, which say more.
default_role = "code"
# As plain lists, since several names may share an entry.
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False
napoleon_use_rtype = False


def _link_pages(_: Any, kind: str, name: str, item: Any, options: Any, lines: list[str]) -> None:
    """A docstring names a page by its path, which also serves in `help()`."""
    lines[:] = [re.sub(r"docs/([\w-]+)\.md", r":doc:`\1`", line) for line in lines]
    # An author's initial would start a lettered list.
    lines[:] = [re.sub(r"^([A-Z])\. ", r"\1\. ", line) for line in lines]


def _hide_private(*event: Any) -> tuple[str | None, None]:
    signature = event[-2]
    return signature and re.sub(r", _\w+", "", signature), None


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", _link_pages)
    app.connect("autodoc-process-signature", _hide_private)
