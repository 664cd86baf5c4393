"""`sia audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sia import terminal
from sia.cli import options
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from sia import Client

commands = typer.Typer()


@commands.command(rich_help_panel="Review")
def audit(
    name: options.Name,
    draw: Annotated[
        int | None, typer.Option(min=1, help="Print a CSV of so many random photos to fill in.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file for that CSV.")
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="TABLE", help="The filled-in CSV.")] = None,
    column: options.Column = None,
    discard: Annotated[
        bool, typer.Option("--discard", help="Delete the audit, and take back its thresholds.")
    ] = False,
    yes: options.Yes = False,
    json: options.Json = False,
) -> None:
    """Measure a collection on a random sample of its uploads, and tighten it if it falls short."""
    from sia.cli import audit_report

    if sum(map(bool, (draw, labels, discard))) > 1:
        raise BadInput("give only one of --draw, --labels and --discard")
    if output and not draw:
        raise BadInput("--output is for the sheet of --draw")
    if output and output.is_file() and output.stat().st_size:
        raise BadInput(f"{output} exists, and may hold someone's checks; give another name")
    columns = dict(options.pairs(column, "ROLE=HEADING"))
    with options.connect() as client:
        if draw:
            return _draw(client, name, draw, output, json)
        if discard:
            checked = sum(bool(photo.concepts) for photo in client.audit(name).photos)
            if checked and not yes:
                typer.confirm(f"Delete the checks of {checked} photos?", abort=True, err=True)
            return client.discard_audit(name)
        if labels:
            client.check_table(name, labels, columns=columns, note=terminal.note)
        with terminal.progress("Scoring"):
            report = client.conclude_audit(name)
    return terminal.json(report) if json else audit_report.show(name, report)


def _draw(client: "Client", name: str, count: int, output: Path | None, json: bool) -> None:
    from sia.catalogue.audit_sheet import to_fill_in
    from sia.outputs.disk import write_stream

    drawn = client.draw_audit(name, count)
    terminal.json(drawn) if json and not output else write_stream(to_fill_in(drawn), output)
    if len(drawn.photos) < count:
        terminal.note(f"Only {len(drawn.photos):,} uploads are left to check.")
    if again := sum(bool(photo.concepts) for photo in drawn.photos):
        terminal.note(f"{again:,} are to be checked again, since concepts have been added.")
    if drawn.photos:
        lists = "; put `;` between several" * any(each.several for each in drawn.questions)
        terminal.note(f"Write what each photo shows, or `none` for none of your concepts{lists}.")
        terminal.note(f"Then run: sia audit {name} --labels {output or 'TABLE'}")
