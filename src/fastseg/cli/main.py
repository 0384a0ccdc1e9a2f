"""The ``fastseg`` command."""

from __future__ import annotations

from typing import Any

import typer
from typer.core import TyperGroup

import fastseg as fs
from fastseg.cli import messages
from fastseg.cli.bench import bench
from fastseg.cli.demo import demo
from fastseg.cli.evaluate import evaluate
from fastseg.cli.options import AsJson, batch_command
from fastseg.cli.verbs import VERBS


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """A mistake is one line, and exit status 2."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except messages.MISTAKES as error:
            text = messages.explain(error)
        except typer.TyperException as error:
            text = " ".join(error.format_message().split())
        messages.say(
            f"{' '.join(filter(None, ['fastseg', ctx.invoked_subcommand]))}: {text}", err=True
        )
        raise typer.Exit(2)


app = typer.Typer(
    cls=_Commands,
    help="Fast, exact classical image segmentation. To see it all: fastseg demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Plain help appears sooner.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def info(as_json: AsJson = False) -> None:
    """Show the version, the instruction set and the threads.

    Example: fastseg info --json
    """
    if as_json:
        messages.say_json(fs.get_config())
    else:
        fs.show_config()


_COMMANDS: list[Any] = [demo, *map(batch_command, VERBS), evaluate, bench, info]
for command in _COMMANDS:
    app.command()(command)
