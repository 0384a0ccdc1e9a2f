"""Running one task on many files."""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import fastseg as fs
from fastseg._arrays import Array
from fastseg._inputs import ChannelAxis
from fastseg.cli import messages
from fastseg.cli.cluster import limit_local_threads, on_workers
from fastseg.cli.files import Companions, Source, distinct_stems, find_sources, is_folder
from fastseg.cli.journal import Journal, fingerprint
from fastseg.cli.tables import TABLES, Table, write_table
from fastseg.io import formats
from fastseg.io.decoded import check_size
from fastseg.io.write import require_free

Report = dict[str, Any]


class Job(NamedTuple):
    image: fs.io.ImageFile
    companion: Path | None
    suffix: str  # Of the output.
    workers: int
    max_pixels: int

    @property
    def api(self) -> Any:
        """``fs``, or ``fs.distributed`` for an image in chunks."""
        return fs.distributed if hasattr(self.image.pixels, "dask") else fs


class Outcome(NamedTuple):
    result: Array | Table  # Booleans and RGBA are written as pictures, and other arrays as labels.
    draw: Callable[[], Array]
    facts: Callable[[Any], Report]  # Of the result as written.


class Task(NamedTuple):
    run: Callable[[Job], Outcome]
    suffixes: Sequence[str] = formats.LABELS  # The first is the default, if it is a table's.
    companions: Companions | None = None
    chunks_to: Sequence[str] = ()  # The outputs for which a Zarr image need not be loaded.
    chunk_values: int | None = None


def in_parallel[T](function: Callable[[T], Any], items: list[T], jobs: int) -> Iterator[Any]:
    """In order. One job runs on this thread, where Ctrl-C reaches it."""
    if jobs == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(function, items)


def attempt(source: Source, action: Callable[[], Report]) -> Report:
    """A mistake becomes a report that names the file."""
    try:
        return {"input": str(source.path), **action()}
    except messages.MISTAKES as error:
        text = messages.explain(error)
        named = text if str(source.path) in text else f"{source.path}: {text}"
        return {"input": str(source.path), "status": "failed", "error": named}


def collect(verb: str, reports: Iterator[Report], total: int) -> Iterator[Report]:
    for report in messages.with_progress(reports, total):
        if "error" in report:
            messages.say(f"fastseg {verb}: {report['error']}", err=True)
        yield report


def _like_input(source: Source) -> str:
    """The format that keeps what the input knows of its place."""
    suffix = formats.split_name(source.path)[1]
    if formats.is_zarr(source.path):
        return ".zarr"
    if suffix in formats.PICTURES:
        return ".png"
    return ".nii.gz" if suffix in formats.NIFTI else suffix if suffix == ".npy" else ".tif"


@dataclass
class Batch:
    verb: str
    task: Task
    recipe: object  # All that decides the results, besides the files.
    output: Path
    suffix: str | None
    overlay: bool
    overwrite: bool
    channel_axis: ChannelAxis
    spacing: tuple[float, ...] | None
    max_pixels: int
    workers: int
    chunk_values: int | None
    journal: Journal | None = None

    def run(self, inputs: Sequence[Path], jobs: int | None, client: Any, *, as_json: bool) -> None:
        targets = self._plan(inputs)
        chunked = [target for target in targets if self._is_chunked(*target)]
        whole = [target for target in targets if not self._is_chunked(*target)]
        if chunked:
            limit_local_threads(jobs or self.workers)
        jobs = max(1, min(jobs or self.workers, len(whole)))
        self.workers = 1 if client else max(1, self.workers // jobs)
        done = (
            on_workers(client, self._attempt, whole)
            if client
            else in_parallel(self._attempt, whole, jobs)
        )
        done = itertools.chain(done, map(self._attempt, chunked))
        reports = list(collect(self.verb, done, len(targets)))
        counts = Counter(report["status"] for report in reports)
        if as_json:
            messages.say_json(reports)
        elif len(reports) > 1 or not counts["failed"]:
            summary = ", ".join(f"{n} {status}" for status, n in sorted(counts.items()) if n)
            messages.say(f"{summary}: {self.output}")
        raise SystemExit(1 if counts["failed"] else 0)

    def _is_chunked(self, source: Source, paths: list[Path]) -> bool:
        suffix = formats.split_name(paths[0])[1]
        return suffix in self.task.chunks_to and len(paths) == 1 and formats.is_zarr(source.path)

    def _endings(self, source: Source) -> list[str]:
        """Of the result, and of an overlay."""
        natural, first = _like_input(source), self.task.suffixes[0]
        is_natural = first not in TABLES and natural in self.task.suffixes
        overlay = ".overlay.png" if ".png" in (natural, self.suffix) else ".overlay.tif"
        return [self.suffix or (natural if is_natural else first), overlay]

    def _plan(self, inputs: Sequence[Path]) -> list[tuple[Source, list[Path]]]:
        sources, (stem, suffix) = find_sources(inputs, self.output), formats.split_name(self.output)
        is_one = len(sources) == 1 and sources[0].path == inputs[0]
        is_known = suffix in (*formats.IMAGES, *TABLES)
        is_file = (is_known or (is_one and suffix[1:].isalpha())) and not is_folder(self.output)
        if is_file and not is_one:
            raise ValueError(f"{self.output} names a file; for several inputs, -o takes a folder")
        if is_file and self.suffix not in (None, suffix):
            raise ValueError(f"--format is {self.suffix}, but -o ends in {suffix}")
        self.suffix = suffix if is_file else self.suffix
        if self.suffix not in (None, *self.task.suffixes):
            allowed = ", ".join(self.task.suffixes)
            raise ValueError(f"the result cannot be written as {self.suffix}; use one of {allowed}")
        if is_file:
            self.journal = (
                Journal(self.output.parent) if Journal.is_in(self.output.parent) else None
            )
            overlay = self.output.with_name(stem + self._endings(sources[0])[1])
            targets = [(sources[0], [self.output, overlay])]
        else:
            self.journal = Journal(self.output)
            targets = [
                (source, [self.output / f"{stem}{end}" for end in self._endings(source)])
                for source, stem in zip(
                    sources, distinct_stems(sources, self._endings), strict=True
                )
            ]
        for _, paths in targets:  # An overlay from before is kept in step with its result.
            if not (self.overlay or (self.journal and self.journal.job_of(paths[1]))):
                del paths[1]
        self._refuse_to_replace_inputs(targets)
        return targets

    def _refuse_to_replace_inputs(self, targets: list[tuple[Source, list[Path]]]) -> None:
        def identity(path: Path) -> tuple[int, int]:
            return (stat := path.stat()).st_dev, stat.st_ino

        inputs = [source.path for source, _ in targets]
        inputs += self.task.companions.paths if self.task.companions else []
        stores = {identity(path) for path in inputs if path.is_dir()}
        inputs += filter(formats.is_zarr, {folder for path in inputs for folder in path.parents})
        taken = {identity(path) for path in inputs if path.exists()}
        for path in (path for _, paths in targets for path in paths):
            if path.exists() and identity(path) in taken:
                raise ValueError(f"{path} is an input, and would be replaced; write elsewhere")
            if stores and any(
                folder.exists() and identity(folder) in stores for folder in path.parents
            ):
                raise ValueError(f"{path} lies within an input; write elsewhere")

    def _attempt(self, target: tuple[Source, list[Path]]) -> Report:
        return attempt(target[0], lambda: self._process(*target))

    def _process(self, source: Source, paths: list[Path]) -> Report:
        report = dict(zip(("output", "overlay"), map(str, paths), strict=False))
        companion = self.task.companions.of(source) if self.task.companions else None
        job = fingerprint(self.recipe, [source.path, *filter(None, [companion])])
        journal, started = self.journal, time.perf_counter()
        wanted = [p for p in paths if self.overwrite or not (journal and journal.job_of(p) == job)]
        if not wanted:
            return {**report, "status": "skipped"}
        for path in () if self.overwrite else wanted:
            require_free(path)
        if is_chunked := self._is_chunked(source, paths):
            image = fs.io.open_zarr(
                source.path,
                channel_axis=self.channel_axis,
                chunk_values=self.chunk_values or self.task.chunk_values,
            )
        else:
            image = fs.io.read_image(
                source.path, channel_axis=self.channel_axis, max_pixels=self.max_pixels
            )
        image = replace(image, spacing=self.spacing or image.spacing)
        suffix, workers = formats.split_name(paths[0])[1], 1 if is_chunked else self.workers
        outcome = self.task.run(Job(image, companion, suffix, workers, self.max_pixels))
        result: Any = outcome.result
        if hasattr(result, "dask") and suffix != ".zarr":
            check_size(self.max_pixels, result.shape, result.itemsize)
            result = result.compute()
        for path in wanted:
            self._write(path, result if path == paths[0] else outcome.draw(), image, job)
        facts = outcome.facts(
            fs.io.open_zarr(paths[0]).pixels if hasattr(result, "dask") else result
        )
        return {
            **report,
            "status": "written",
            "seconds": round(time.perf_counter() - started, 4),
            **facts,
        }

    def _write(self, path: Path, result: Array | Table, image: fs.Image, job: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        # In this order, a run that is killed neither vouches for an old file nor disowns a new one.
        if (is_new := not path.exists()) and self.journal:
            self.journal.add(path, job)
        if isinstance(result, dict):
            write_table(path, result, overwrite=self.overwrite)
        else:
            is_labels = result.dtype.kind == "i" or hasattr(result, "dask")
            write = fs.io.write_labels if is_labels else fs.io.write_image
            write(path, result, like=image, overwrite=self.overwrite)
        if not is_new and self.journal:
            self.journal.add(path, job)
