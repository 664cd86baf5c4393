"""The `sia` command. Its modules import the client only when a command runs, to start quickly."""

import os
import signal
import sys

import typer

from sia import terminal
from sia.cli import (
    annotating,
    auditing,
    changes,
    collections,
    concepts,
    evaluating,
    learning,
    legend,
    reviewing,
    running,
    searching,
)
from sia.cli.usage import Commands
from sia_shared.errors import SiaError

app = typer.Typer(
    cls=Commands,
    help="Annotate images with your own vocabulary, from about six examples a concept.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    annotating,
    legend,
    learning,
    concepts,
    changes,
    evaluating,
    searching,
    reviewing,
    auditing,
    collections,
    running,
):
    app.add_typer(module.commands)


def main() -> None:
    # As exceptions, so that a system this command started is stopped on the way out.
    for each in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="sia")
    except SiaError as error:
        terminal.note(f"sia: {error}")
        sys.exit(1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
