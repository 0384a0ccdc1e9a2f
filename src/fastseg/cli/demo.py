"""``fastseg demo``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import fastseg as fs
from fastseg.cli import messages
from fastseg.cli.options import AsJson, Axis, MaxPixels, Overwrite, as_channel_axis
from fastseg.io.write import require_free


def demo(
    image: Annotated[
        Path | None, typer.Argument(help="By default, a generated scene. Of a volume, the middle.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("fastseg-demo.png"),
    as_json: AsJson = False,
    overwrite: Overwrite = False,
    channel_axis: Axis = "auto",
    max_pixels: MaxPixels = fs.io.MAX_PIXELS,
) -> None:
    """Draw one contact sheet of all the methods, with their times.

    Example: fastseg demo photo.jpg -o sheet.png
    """
    from fastseg.benchmark import contact_sheet, scene

    if not overwrite:
        require_free(output)
    if image is None:
        photo = scene.still_life()
    elif output.exists() and output.samefile(image):
        raise ValueError(f"{output} is the input; write elsewhere")
    else:
        axis = as_channel_axis(channel_axis)
        photo = scene.as_photo(fs.io.read_image(image, channel_axis=axis, max_pixels=max_pixels))
    panels = contact_sheet.run_methods(photo)
    output.parent.mkdir(parents=True, exist_ok=True)
    fs.io.write_image(output, contact_sheet.lay_out(panels), overwrite=overwrite)
    if as_json:
        times = [{"name": panel.name, "seconds": panel.seconds} for panel in panels[1:]]
        messages.say_json({"output": str(output), "methods": times})
    else:
        messages.say(f"written: {output}")
