"""The options that the image commands share."""

# Typer reads the annotations of a signature that is built here, so they are not postponed.

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import fastseg as fs
from fastseg._inputs import ChannelAxis
from fastseg.cli.batch import Batch, Task

Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT", help="Files, or folders of them at any depth.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print a report as JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Threads. By default, one for each processor.")
]
MaxPixels = Annotated[int, typer.Option(min=1, help="Refuse a larger image before decoding it.")]
Axis = Annotated[
    str, typer.Option(metavar="AXIS", help="For .npy files: the channels' axis, or none.")
]


def numbers(option: str, text: str, kind: type = int) -> tuple[Any, ...]:
    try:
        return tuple(map(kind, re.split(r"\s*,\s*|\s+", text.strip("()[] "))))
    except ValueError:
        which = "whole numbers" if kind is int else "numbers"
        raise ValueError(f"{option} takes {which} with commas between, not {text!r}") from None


def as_channel_axis(text: str) -> ChannelAxis:
    if text.lower() in ("auto", "none"):
        return "auto" if text.lower() == "auto" else None
    return int(numbers("--channel-axis", text)[0])


def threads(workers: int | None) -> int:
    return workers or int(fs.get_config()["threads"])


def _run(
    verb: str,
    task: Task,
    options: dict[str, Any],
    *,
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder; or for one input, a file.")
    ],
    ending: Annotated[
        str | None,
        typer.Option(
            "--format", help="The results' ending, such as tif. By default, to suit each input."
        ),
    ] = None,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also draw each result over its image.")
    ] = False,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
    spacing: Annotated[
        str | None, typer.Option(metavar="[Z,]Y,X", help="In place of the file's own spacing.")
    ] = None,
    channel_axis: Axis = "auto",
    max_pixels: MaxPixels = fs.io.MAX_PIXELS,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=1024,
            help="Files at a time; by default, one a thread. Fewer need less memory.",
        ),
    ] = None,
    workers: Workers = None,
) -> None:
    axis = as_channel_axis(channel_axis)
    steps = numbers("--spacing", spacing, float) if spacing else None
    settings = {name: value for name, value in options.items() if not isinstance(value, Path)}
    Batch(
        verb,
        task,
        (verb, sorted(settings.items()), axis, steps),
        output,
        ending and "." + ending.lower().lstrip("."),
        overlay,
        overwrite,
        axis,
        steps,
        max_pixels,
        threads(workers),
    ).run(inputs, jobs, as_json=as_json)


def batch_command(verb: Callable[..., Task]) -> Callable[..., None]:
    """A command with the verb's own options, and the shared ones."""
    own = inspect.signature(verb).parameters
    shared = [p for p in inspect.signature(_run).parameters.values() if p.kind is p.KEYWORD_ONLY]
    parameters = [*shared[:2], *own.values(), *shared[2:]]

    def command(**given: Any) -> None:
        options = {name: given.pop(name) for name in own}
        _run(verb.__name__, verb(**options), options, **given)

    command.__name__, command.__doc__ = verb.__name__, verb.__doc__
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command
