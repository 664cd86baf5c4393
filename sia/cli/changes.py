"""`sia forget`, `history` and `rollback`, and what all commands that change a collection share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from sia import terminal
from sia.cli import options
from sia_shared.errors import BadInput
from sia_shared.wire.changes import Edit

if TYPE_CHECKING:
    from sia_shared.wire.api import Learned

commands = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]


@commands.command(rich_help_panel="Teach")
def forget(
    name: options.Name,
    concept: Annotated[str | None, typer.Option(help="With everything below it.")] = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Its file, or its id.")
    ] = None,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """Remove examples, or all of a concept's. They come back if their files are learned again."""
    from sia.cli import reports

    if not (concept or example):
        raise BadInput("give --concept or --example")
    with options.connect() as client, terminal.progress("Fitting"):
        asked = Edit(action="forget", concept=concept, examples=tuple(example or ()))
        learned = client.edit_concepts(name, [asked], dry_run=dry_run)
        collection, nodes = client.collection(name), client.concepts(name)
    if not (json or dry_run):
        reports.learned(collection, replace(learned, vocabulary=None), nodes)
        terminal.say()
    show(name, learned, json)


@commands.command(rich_help_panel="Teach")
def history(
    name: options.Name,
    clear: Annotated[
        bool,
        typer.Option("--clear", help="Give up rollbacks, and delete the photos kept for them."),
    ] = False,
    yes: options.Yes = False,
    json: options.Json = False,
) -> None:
    """List the changes that `sia rollback` can go back to: the last 20, for 30 days."""
    from sia.cli import changelog

    with options.connect() as client:
        if clear:
            if not yes:
                typer.confirm(f"Make every change to {name} final?", abort=True, err=True)
            client.clear_history(name)
        entries = client.history(name)
    if json:
        terminal.json(entries)
    else:
        changelog.history(name, entries)


@commands.command(rich_help_panel="Teach")
def rollback(
    name: options.Name,
    revision: Annotated[int | None, typer.Argument(min=0, help="One from `sia history`.")] = None,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """Undo the last change, or go back to a revision. Corrections made since are kept."""
    with options.connect(follow=True) as client, terminal.progress("Fitting"):
        learned = client.rollback(name, revision, dry_run=dry_run)
    show(name, learned, json)


def edit(name: str, edits: Sequence[Edit], dry_run: bool, json: bool) -> None:
    with options.connect(follow=True) as client, terminal.progress("Fitting"):
        learned = client.edit_concepts(name, edits, dry_run=dry_run)
    show(name, learned, json)


def show(name: str, learned: "Learned", json: bool) -> None:
    from sia.cli import changelog

    if json:
        terminal.json(learned)
    elif learned.change:
        changelog.change(name, learned.change)
