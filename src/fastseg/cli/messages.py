"""What the terminal is told. File names are only ever plain text there."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress

# What bad input raises, as against a fault of ours.
MISTAKES = (OSError, ValueError, TypeError, MemoryError, ImportError)
_AS_OPTIONS = {
    "channel_axis=None": "--channel-axis none",
    "channel_axis=": "--channel-axis ",
    "raise max_pixels": "raise --max-pixels",
    "exists, and overwrite is off": "exists from another job; --overwrite replaces it",
}


def say(text: str, *, err: bool = False) -> None:
    """One line, with control characters spelled out."""
    line = "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)
    print(line, file=sys.stderr if err else sys.stdout)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    else:
        text = str(error) or ("out of memory" if isinstance(error, MemoryError) else repr(error))
    return re.sub("|".join(_AS_OPTIONS), lambda match: _AS_OPTIONS[match[0]], text)


def with_progress[T](items: Iterable[T], total: int) -> Iterator[T]:
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield from bar.track(items, total, description="")
