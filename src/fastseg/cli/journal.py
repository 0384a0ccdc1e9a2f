"""An output folder's record of what made each file, so that only the same job counts as done."""

import hashlib
from pathlib import Path

_NAME = ".fastseg"


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()


def _stats(path: Path) -> list[tuple[int, int]]:
    """A Zarr store is many files."""
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]


def fingerprint(recipe: object, inputs: list[Path]) -> str:
    """An input is known by the end of its path, so that a project's folder may move."""
    return _digest((recipe, [(path.absolute().parts[-2:], _stats(path)) for path in inputs]))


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
