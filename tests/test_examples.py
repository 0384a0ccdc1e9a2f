import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import fastseg as fs

ROOT = Path(__file__).parent.parent
PUBLIC = {
    name: getattr(module, name) for module in (fs, fs.metrics, fs.draw) for name in module.__all__
}
DOCUMENTED = [name for name, value in PUBLIC.items() if ">>>" in value.__doc__]
PAGES = [
    path
    for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    if "```python" in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_docstring(name):
    text = PUBLIC[name].__doc__
    example = doctest.DocTestParser().get_doctest(text, {"fs": fs, "np": np}, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_page(page, photo, tmp_path, monkeypatch):
    """A page's examples run in order. Those under docs/ take `fs`, `np` and `photo` as given."""
    monkeypatch.chdir(tmp_path)
    fs.io.write_image("photo.jpg", photo)
    names = {} if page.parent == ROOT else {"fs": fs, "np": np, "photo": photo}
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(code, names)
