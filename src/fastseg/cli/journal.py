"""An output folder's record of what made each file, so that only the same job counts as done."""

from __future__ import annotations

import hashlib
import threading
from pathlib import Path


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()


def fingerprint(recipe: object, inputs: list[Path]) -> str:
    stats = [(path.name, (stat := path.stat()).st_size, stat.st_mtime_ns) for path in inputs]
    return _digest((recipe, stats))


class Journal:
    """A line for each time that a file was written. The last line for a name counts."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / ".fastseg", threading.Lock()
        lines = self._path.read_text("ascii", "replace").split() if self._path.exists() else []
        self._jobs = dict(line.partition(":")[::2] for line in lines)

    def _key(self, output: Path) -> str:
        return _digest(output.relative_to(self._path.parent).as_posix())

    def has(self, output: Path, job: str) -> bool:
        return self._jobs.get(self._key(output)) == job and output.exists()

    def add(self, output: Path, job: str) -> None:
        with self._lock, self._path.open("a", encoding="ascii") as file:
            file.write(f"\n{self._key(output)}:{job}")
