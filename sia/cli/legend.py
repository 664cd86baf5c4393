"""`sia legend`."""

from typing import Annotated, Literal

import typer

from sia import terminal
from sia.cli import options

commands = typer.Typer()


@commands.command(rich_help_panel="Annotate")
def legend(
    collection: options.Collection = None,
    tool: Annotated[
        Literal["label-studio", "cvat"] | None,
        typer.Option("--for", help="Print this tool's labelling configuration instead."),
    ] = None,
) -> None:
    """Explain the columns of a collection's CSV, or set up a labelling tool for its answers."""
    from sia.outputs.disk import write_stream
    from sia_shared.formats.rows import columns

    with options.connect() as client:
        if tool:
            write_stream([client.labelling_config(tool, collection)], None)
        else:
            terminal.table(("Column", "Meaning"), columns(client.legend(collection)).items())
