"""`sia demo`, `annotate` and `describe`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sia import terminal
from sia.cli import options
from sia_shared.domain.descriptors import Profile
from sia_shared.errors import BadInput, NotFound

if TYPE_CHECKING:
    from sia import Client, Outcome, Photo

commands = typer.Typer()


@commands.command(rich_help_panel="Annotate")
def demo() -> None:
    """Annotate the packaged sample photos with the starter collection."""
    from sia.cli.demo import run

    run()


@commands.command(rich_help_panel="Annotate")
def annotate(
    paths: options.Paths,
    collection: options.Collection = None,
    format: options.Format = None,
    output: options.Output = None,
    base: options.Base = None,
    boxes: options.Boxes = None,
    column: options.Column = None,
    regions: Annotated[bool, typer.Option("--regions", help="Find each subject too.")] = False,
    masks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each foreground there as a PNG.")
    ] = None,
    page: Annotated[int, typer.Option(min=1, help="Which page or frame to take.")] = 1,
    watch: Annotated[
        bool, typer.Option("--watch", help="Go on with new and changed photos, until Ctrl-C.")
    ] = False,
) -> None:
    """Annotate photos. Run again, it goes on where it stopped."""
    from sia import outputs
    from sia.cli.inputs import Inputs

    format = options.format_for(format, output)

    def send(client: "Client", name: str | None, photos: Iterable["Photo"]) -> Iterator["Outcome"]:
        outcomes = client.annotate_many(photos, name, regions=regions or bool(masks))
        return (_with_mask(client, each, masks) if masks else each for each in outcomes)

    def write(client: "Client", name: str | None, outcomes: Iterable["Outcome"]) -> int:
        lookup = client.lookup(name, base)
        return outputs.write(
            outcomes, format, output, mpeg7=lambda each: client.mpeg7(each.id), lookup=lookup
        )

    columns = options.columns(column, boxes=boxes)
    if watch:
        if boxes:
            raise BadInput("--boxes cannot know of photos that are yet to come; leave out --watch")
        from sia.cli import watching

        watching.run(paths, collection, format, output, masks, page, send, write)
    inputs = Inputs(paths, boxes, page=page, columns=columns)
    streaming = output is None and format != "xmp" and sys.stdout.isatty()
    with (
        options.connect() as client,
        terminal.progress("Annotating", inputs.count, shown=not streaming) as advance,
    ):

        def counted(outcome: "Outcome") -> "Outcome":
            advance()
            return outcome

        failed = write(client, collection, map(counted, send(client, collection, inputs.photos)))
    inputs.remark()
    raise typer.Exit(1 if failed else 0)


@commands.command(rich_help_panel="Annotate")
def describe(
    paths: options.Paths,
    boxes: options.Boxes = None,
    column: options.Column = None,
    profile: Annotated[Profile, typer.Option(help="Which descriptors.")] = "classic",
) -> None:
    """Print each photo's descriptors as a line of JSON."""
    from sia.cli.inputs import Inputs

    inputs, failed = Inputs(paths, boxes, columns=options.columns(column, boxes=boxes)), False
    with options.connect() as client:
        for line in client.describe(inputs.photos, profile):
            failed |= "error" in line
            terminal.json(line)
    inputs.remark()
    raise typer.Exit(1 if failed else 0)


def _with_mask(client: "Client", outcome: "Outcome", folder: Path) -> "Outcome":
    from sia.files import Outcome
    from sia.outputs import write_under

    if annotation := outcome.annotation:
        box = "".join(f".{number}" for number in annotation.box or ())
        try:
            write_under(folder, outcome.file, f"{box}.png", client.mask(annotation.id))
        except (BadInput, NotFound) as error:
            return Outcome(outcome.file, outcome.path, error=str(error))
    return outcome
