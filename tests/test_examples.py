import doctest
import importlib
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import fastseg as fs
from fastseg.cli.main import app

ROOT = Path(__file__).parent.parent
SOURCES = [
    path for path in Path(fs.__file__).parent.rglob("*.py") if ">>>" in path.read_text("utf-8")
]
PAGES = {
    path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}


def _blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def _commands(page):
    return re.findall(r"^fastseg (.*)", "".join(_blocks("sh", page)), re.MULTILINE)


@pytest.fixture
def _files(photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir(), Path("drawn").mkdir()
    for name in ("photo.jpg", "photos/a.jpg", "tile.tif", "slide.zarr"):
        fs.io.write_image(name, photo)
    fs.io.write_labels("drawn/a.png", fs.slic(photo, 9))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_docstrings(source):
    name = ".".join(source.relative_to(Path(fs.__file__).parents[1]).with_suffix("").parts)
    outcome = doctest.testmod(importlib.import_module(name), globs={"fs": fs, "np": np})
    assert outcome == (0, source.read_text("utf-8").count(">>> "))


@pytest.mark.usefixtures("_files")
@pytest.mark.parametrize("page", [page for page in PAGES if _blocks("python", page)])
def test_python_of_page(page, photo):
    """A page's examples run in order. Those under docs/ take `fs`, `np` and `photo` as given."""
    names = {} if page == "README.md" else {"fs": fs, "np": np, "photo": photo}
    for code in _blocks("python", page):
        exec(code, names)


@pytest.mark.process
@pytest.mark.usefixtures("_files")
@pytest.mark.parametrize("page", list(filter(_commands, PAGES)))
def test_commands_of_page(page):
    for line in _commands(page):
        result = CliRunner().invoke(app, shlex.split(line, comments=True), catch_exceptions=False)
        assert result.exit_code == 0, result.output


def test_the_reference_has_every_name():
    listed = re.findall(r"auto\w+:: fastseg\.(\w+)", (ROOT / "docs/api.rst").read_text("utf-8"))
    assert sorted(listed) == [name for name in dir(fs) if name != "__version__"]
