"""Which files a command reads, and what it calls those that it writes."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fastseg.cli.journal import Journal
from fastseg.io import formats
lazy from fastseg.io import nifti


class Source(NamedTuple):
    path: Path
    name: Path  # Within the folder that was given, or else the file's own.


def is_folder(path: Path) -> bool:
    return path.is_dir() and not formats.is_zarr(path)


def _walk(folder: Path, suffixes: Sequence[str]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if not is_folder(path):
            yield from [path] * (formats.split_name(path)[1] in suffixes)
        elif not path.is_symlink() and not Journal.is_in(path):
            yield from _walk(path, suffixes)


def find_sources(
    inputs: Sequence[Path], output: Path | None = None, suffixes: Sequence[str] = formats.IMAGES
) -> list[Source]:
    """The files, and the images at any depth in the folders but for earlier results; each once."""
    found: dict[str, Source] = {}
    for given in inputs:
        sources = [Source(given, Path(given.name))]
        if is_folder(given):
            sources = [Source(path, path.relative_to(given)) for path in _walk(given, suffixes)]
            if not sources:
                raise ValueError(f"{given} has no file that ends in {', '.join(suffixes)}")
            folders = {given / folder for source in sources for folder in source.name.parents}
            if output and output.resolve() in map(Path.resolve, folders):
                raise ValueError(f"{output} is an input folder; write to another")
        for source in sources:
            found.setdefault(os.path.abspath(source.path), source)  # noqa: PTH100 (keeps links apart)
    return list(found.values())


def _folded(name: object) -> str:
    """As the most forgiving file system compares names."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def _stem(name: Path) -> Path:
    return name.with_name(formats.split_name(name)[0])


def distinct_stems(sources: list[Source], endings: Callable[[Source], list[str]]) -> list[Path]:
    """Where outputs would clash, a stem keeps its suffix, then gains its folder, then a number."""
    tiers = [0] * len(sources)

    def stem(index: int) -> Path:
        path, name = sources[index]
        folder = Path(path.absolute().parents[len(name.parts) - 1].resolve().name)
        options = _stem(name), name, folder / _stem(name), Path(f"{index + 1}-{folder}") / name
        return options[min(tiers[index], len(options) - 1)]

    stems = [_stem(source.name) for source in sources]
    while True:
        names = [
            [_folded(f"{s}{end}") for end in endings(one)]
            for s, one in zip(stems, sources, strict=True)
        ]
        counts = Counter(name for own in names for name in own)
        clashing = [i for i, own in enumerate(names) if any(counts[name] > 1 for name in own)]
        if not clashing:
            return stems
        for index in clashing:
            tiers[index] += 1
            stems[index] = stem(index)


class Companions:
    """One file for all inputs, or a folder with a file for each that is named like it."""

    def __init__(self, given: Path, suffixes: Sequence[str] = formats.IMAGES) -> None:
        given.stat()
        self._given = given
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        sources = find_sources([given], None, suffixes)
        self.paths = [source.path for source in sources]
        for path, name in sources if is_folder(given) else ():
            self._by_stem[_folded(_stem(name))].append(path)

    def of(self, source: Source) -> Path:
        path = self._find(source) if self._by_stem else self._given
        if all(formats.split_name(each)[1] in formats.NIFTI for each in (path, source.path)):
            nifti.require_aligned(source.path, path)
        return path

    def _find(self, source: Source) -> Path:
        stem = _stem(source.name)
        found = self._by_stem.get(_folded(stem)) or self._by_stem.get(_folded(_stem(stem)), [])
        if len(found) != 1:
            raise ValueError(f"{self._given} must have one file named {stem}, not {len(found)}")
        return found[0]
