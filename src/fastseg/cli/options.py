"""The options that commands share."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import fastseg as fs
from fastseg._inputs import ChannelAxis
from fastseg.cli.batch import Batch, Task
from fastseg.cli.cluster import connected

PATH = click.Path(path_type=Path, readable=False)
COUNT, AMOUNT = click.IntRange(1), click.FloatRange(0)
_THREADS = click.IntRange(1, 1024)


class Numbers(click.ParamType[tuple[Any, ...]]):
    """With commas between."""

    def __init__(self, name: str, kind: type = int) -> None:
        self.name, self._kind = name, kind

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        try:
            return tuple(map(self._kind, re.split(r"\s*,\s*|\s+", value.strip("()[] "))))
        except ValueError:
            self.fail(
                f"it takes {'whole ' * (self._kind is int)}numbers as {self.name}, not {value!r}"
            )


def _channel_axis(text: str) -> ChannelAxis:
    word = text.lower()
    return "auto" if word == "auto" else None if word == "none" else int(text)


option = functools.partial(click.option, show_default=True)


def choice(name: str, *words: str, help: str | None = None) -> Callable[[Any], Any]:
    """The first is the default."""
    return option(name, type=click.Choice(words, case_sensitive=False), default=words[0], help=help)


INPUTS = click.argument("inputs", metavar="INPUT...", type=PATH, nargs=-1, required=True)
JSON = option("--json", "as_json", is_flag=True, help="Print a report as JSON.")
OVERWRITE = option("--overwrite", is_flag=True, help="Replace files that exist.")
WORKERS = click.option(
    "--workers",
    type=_THREADS,
    default=lambda: fs.get_config()["threads"],
    help="Threads. By default, one for each processor.",
)
MAX_PIXELS = option(
    "--max-pixels", type=COUNT, default=fs.io.MAX_PIXELS, help="Refuse a larger image unread."
)
CHANNEL_AXIS = click.option(
    "--channel-axis",
    type=_channel_axis,
    metavar="AXIS",
    default="auto",
    help="The channels' axis, or none, where a file leaves that open.",
)

_BATCH = (
    INPUTS,
    option("--output", "-o", type=PATH, required=True, help="A folder; or for one input, a file."),
    option("--format", "suffix", help="Such as tif or csv. By default, to suit each input."),
    option("--overlay", is_flag=True, help="Also draw each result over its image."),
    JSON,
    OVERWRITE,
    option("--spacing", type=Numbers("[Z,]Y,X", float), help="In place of the file's own spacing."),
    CHANNEL_AXIS,
    MAX_PIXELS,
    option(
        "--jobs",
        type=_THREADS,
        help="Files or chunks at a time, by default one a thread. Fewer need less memory.",
    ),
    WORKERS,
    option(
        "--chunk-values", type=COUNT, help="Of a Zarr image, in each task. Fewer need less memory."
    ),
    option("--scheduler", metavar="ADDRESS", help="A Dask cluster that sees the same files."),
)


def batch_command(verb: Callable[..., Task]) -> click.Command:
    """A command with the verb's own options, and those of a batch."""
    command = click.command(epilog="An INPUT is a file, or a folder of them at any depth.")(verb)
    names = [str(parameter.name) for parameter in command.params]

    def run(
        inputs: list[Path],
        scheduler: str | None,
        suffix: str | None,
        jobs: int | None,
        as_json: bool,
        **shared: Any,
    ) -> None:
        if scheduler:  # Its workers start in other folders.
            inputs = [path.absolute() for path in inputs]
            shared = {
                key: each.absolute() if isinstance(each, Path) else each
                for key, each in shared.items()
            }
        own = {name: shared.pop(name) for name in names}
        settings = [item for item in own.items() if not isinstance(item[1], Path)]
        recipe = command.name, settings, shared["channel_axis"], shared["spacing"]
        suffix = suffix and "." + suffix.lower().lstrip(".")
        batch = Batch(str(command.name), verb(**own), recipe, suffix=suffix, **shared)
        with connected(scheduler) as client:
            batch.run(inputs, jobs, client, as_json=as_json)

    command.callback = run
    for add in _BATCH:
        add(command)
    return command
