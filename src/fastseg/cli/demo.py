"""``fastseg demo``."""

from pathlib import Path

import click

import fastseg as fs
from fastseg._inputs import ChannelAxis
from fastseg.cli import messages
from fastseg.cli.options import CHANNEL_AXIS, JSON, MAX_PIXELS, OVERWRITE, PATH, option
from fastseg.io.write import require_free
lazy from fastseg.benchmark import contact_sheet, scene


@click.command()
@click.argument("image", type=PATH, required=False)
@option("--output", "-o", type=PATH, default="fastseg-demo.png")
@JSON
@OVERWRITE
@CHANNEL_AXIS
@MAX_PIXELS
def demo(
    image: Path | None,
    output: Path,
    as_json: bool,
    overwrite: bool,
    channel_axis: ChannelAxis,
    max_pixels: int,
) -> None:
    """Draw one contact sheet of all the methods, with their times.

    Without an IMAGE, it uses a generated scene. Of a volume, it uses the middle plane.

    Example: fastseg demo photo.jpg -o sheet.png
    """
    if not overwrite:
        require_free(output)
    if image is None:
        photo = scene.still_life()
    elif output.exists() and output.samefile(image):
        raise ValueError(f"{output} is the input; write elsewhere")
    else:
        photo = scene.as_photo(
            fs.io.read_image(image, channel_axis=channel_axis, max_pixels=max_pixels)
        )
    panels = contact_sheet.run_methods(photo)
    output.parent.mkdir(parents=True, exist_ok=True)
    fs.io.write_image(output, contact_sheet.lay_out(panels), overwrite=overwrite)
    if as_json:
        times = [{"name": panel.name, "seconds": panel.seconds} for panel in panels[1:]]
        messages.say_json({"output": str(output), "methods": times})
    else:
        messages.say(f"written: {output}")
