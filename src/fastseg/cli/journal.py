"""An output folder's record of what made each file, so that only the same job counts as done."""

from __future__ import annotations

import hashlib
from pathlib import Path

_NAME = ".fastseg"


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()


def fingerprint(recipe: object, inputs: list[Path]) -> str:
    """An input is known by the end of its path, so that a project's folder may move."""
    stats = [
        (path.absolute().parts[-2:], (stat := path.stat()).st_size, stat.st_mtime_ns)
        for path in inputs
    ]
    return _digest((recipe, stats))


class Journal:
    """A line for each time that a file was written. The last line for a name counts."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _NAME
        lines = self._path.read_text("ascii", "replace").split() if self.is_in(folder) else []
        self._jobs = dict(line.partition(":")[::2] for line in lines)

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _NAME).exists()

    def _key(self, output: Path) -> str:
        return _digest(output.relative_to(self._path.parent).as_posix())

    def job_of(self, output: Path) -> str | None:
        return self._jobs.get(self._key(output)) if output.exists() else None

    def add(self, output: Path, job: str) -> None:
        """One short write in append mode, so threads and processes do not mix their lines."""
        with self._path.open("a", encoding="ascii") as file:
            file.write(f"\n{self._key(output)}:{job}")
