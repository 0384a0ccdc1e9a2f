"""``fastseg bench``."""

from pathlib import Path
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import Progress
lazy from rich.table import Column, Table

import fastseg as fs
from fastseg.cli.messages import say_json
from fastseg.cli.options import JSON, PATH, WORKERS, option
lazy from fastseg.benchmark.cases import CASES, select
lazy from fastseg.benchmark.scene import Photo, as_photo, generate_scene, require_size, resized
lazy from fastseg.benchmark.timing import time_in_turns

# What graph cuts are classically said to manage, in megapixels a second.
_CLASSIC_RATE = 1.0
_SECONDS_PER_CASE = 0.3
_SIZES = (0.001, 100)


def _photos(image: Path | None, sizes: list[float]) -> list[Photo]:
    if not all(_SIZES[0] <= size <= _SIZES[1] for size in sizes):
        raise ValueError("--size is in megapixels, from {} to {}".format(*_SIZES))
    if image is None:
        return [generate_scene(size) for size in sizes or [1.0]]
    photo = as_photo(fs.io.read_image(image))
    photos = [resized(photo, size) for size in sizes] or [photo]
    for each in photos:
        require_size(each)
    return photos


def _measure(photos: list[Photo], words: list[str], workers: int) -> list[dict[str, Any]]:
    config, rows = fs.get_config(), []
    pairs = [(photo, case) for photo in photos for case in select(CASES, words)]
    console = Console(stderr=True)
    # Drawn only between cases, so that no thread competes with those being timed.
    with Progress(
        console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=len(pairs))
        for done, (photo, case) in enumerate(pairs):
            bar.update(task, description=case.name, completed=done, refresh=True)
            job = case.prepare(photo, workers)
            (seconds,), _ = time_in_turns([job.run], seconds=_SECONDS_PER_CASE)
            rate = job.pixels / 1e6 / seconds
            rows.append(
                {
                    "name": case.name,
                    "megapixels": job.pixels / 1e6,
                    "seconds": seconds,
                    "megapixels_per_second": rate,
                    "ratio_to_classic": rate / _CLASSIC_RATE,
                    "processor": config["processor"],
                    "instruction_set": config["instruction set"],
                    "workers": workers,
                }
            )
    return rows


def _print_table(rows: list[dict[str, Any]]) -> None:
    figures = (Column(title, justify="right") for title in ("MP", "ms", "MP/s", "x classic"))
    table = Table(Column("algorithm", no_wrap=True), *figures, box=None, pad_edge=False)
    for row in rows:
        table.add_row(
            row["name"],
            f"{row['megapixels']:.3g}",
            f"{row['seconds'] * 1e3:.2f}",
            f"{row['megapixels_per_second']:.1f}",
            f"{row['ratio_to_classic']:.1f}x",
        )
    setup = "{processor}, {instruction_set}, threads: {workers}".format(**rows[0])
    click.echo(f"fastseg {fs.__version__} on {setup}\n")
    Console().print(table)
    click.echo(f"\nclassic: the {_CLASSIC_RATE:g} megapixel a second that graph cuts are known for")


@click.command()
@option("--image", type=PATH, help="A file to time on, not a generated scene.")
@option(
    "--size",
    type=float,
    multiple=True,
    help="Megapixels; may be repeated. By default 1, or the image's own size.",
)
@option(
    "--filter",
    "-k",
    "words",
    multiple=True,
    help="Only algorithms whose names contain this; may be repeated.",
)
@WORKERS
@JSON
def bench(
    image: Path | None, size: list[float], words: list[str], workers: int, as_json: bool
) -> None:
    """Time each algorithm, in megapixels a second.

    Example: fastseg bench --image photo.jpg --size 0.5 --size 2 --filter max_flow
    """
    rows = _measure(_photos(image, size), words, workers)
    if as_json:
        say_json(rows)
    else:
        _print_table(rows)
