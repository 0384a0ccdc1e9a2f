"""The ``fastseg`` command."""

import gc
import logging
from typing import Any

import click

import fastseg as fs
from fastseg.cli import messages
from fastseg.cli.bench import bench
from fastseg.cli.demo import demo
from fastseg.cli.evaluate import evaluate
from fastseg.cli.options import JSON
from fastseg.cli.verbs import VERBS


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """A mistake is one line, and exit status 2."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except messages.MISTAKES as error:
            text = messages.explain(error)
        except click.UsageError as error:
            text = error.format_message()
        command = " ".join(filter(None, ["fastseg", ctx.invoked_subcommand]))
        messages.say(f"{command}: {text}", err=True)
        raise SystemExit(2)


@click.command()
@JSON
def info(as_json: bool) -> None:
    """Show the version, the instruction set and the threads.

    Example: fastseg info --json
    """
    if as_json:
        messages.say_json(fs.get_config())
    else:
        fs.show_config()


app = _Commands(
    "fastseg",
    [demo, *VERBS, evaluate, bench, info],
    help="Fast, exact classical image segmentation. To see it all: fastseg demo",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
click.version_option(fs.__version__)(app)


def run() -> None:
    gc.freeze()  # Collecting the modules at exit takes as long as ten small photographs.
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # Real faults are raised.
    app(prog_name="fastseg")
