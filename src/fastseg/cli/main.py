"""The ``fastseg`` command."""

from __future__ import annotations

import typer

import fastseg as fs
from fastseg.cli.bench import bench

app = typer.Typer(
    help="Fast, exact classical image segmentation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(bench)


@app.command()
def info() -> None:
    """Show the version, the instruction set and the number of threads."""
    fs.show_config()
