"""`sia collections`, `export`, `import` and `delete`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sia import terminal
from sia.cli import options
from sia.cli.changes import DryRun
from sia.cli.changes import show as show_change
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from sia_shared.wire.api import CollectionSettings

commands = typer.Typer()
group = typer.Typer()
PANEL = "Collections"
commands.add_typer(group, name="collections", rich_help_panel=PANEL)


@group.callback(invoke_without_command=True)
def collections(context: typer.Context, json: options.Json = False) -> None:
    """List the collections, look into one, change its settings or delete it."""
    if context.invoked_subcommand:
        return
    with options.connect() as client:
        found = client.collections()
    if json:
        terminal.json(found)
        return
    rows = ((e.name, e.profile, e.revision, e.examples, e.annotations) for e in found)
    terminal.table(("Name", "Profile", "Revision", "Examples", "Annotations"), rows)


@group.command()
def show(name: options.Name) -> None:
    """Its settings, and what the last fit found."""
    from sia.cli import reports

    with options.connect() as client:
        collection = client.collection(name)
        reports.learned(collection, client.learned(name), client.concepts(name), workings=True)
        terminal.say()
        terminal.table(("Setting", "Value"), _settings(collection.settings))


@group.command()
def concepts(name: options.Name) -> None:
    """Its concepts, with their counts."""
    with options.connect() as client:
        rows = [(e.label, e.examples, e.annotations, e.iri) for e in client.concepts(name)]
    terminal.table(("Concept", "Examples", "Annotations", "IRI"), rows)


@group.command()
def examples(name: options.Name, concept: Annotated[str | None, typer.Argument()] = None) -> None:
    """Its examples, or one concept's."""
    with options.connect() as client:
        found = client.examples(name, concept)
    rows = ((e.id, e.file, ("not " if e.negative else "") + (e.concept or "-")) for e in found)
    terminal.table(("Id", "File", "Concept"), rows)


@group.command("set")
def configure(
    name: options.Name,
    retention_days: Annotated[
        float | None, typer.Option(min=0, help="Delete annotations after so long; 0 for never.")
    ] = None,
    keep_gps: Annotated[bool | None, typer.Option(help="In new annotations.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Change what it keeps. `sia learn` changes how it answers."""
    changes: dict[str, Any] = {} if keep_gps is None else {"keep_gps": keep_gps}
    if retention_days is not None:
        changes["retention_days"] = retention_days or None
    with options.connect() as client:
        if dry_run:
            show_change(name, client.configure(name, dry_run=True, **changes), json=False)
            return
        settings = client.configure(client.collection(name).name, **changes).settings
    terminal.table(("Setting", "Value"), _settings(settings))


@group.command("delete")
def drop(name: options.Name, yes: options.Yes = False) -> None:
    """Delete it, with its examples, its annotations and their images."""
    with options.connect() as client:
        _confirm(f"Delete {name}, with all its examples and annotations?", yes)
        client.delete_collection(name)


@commands.command(rich_help_panel=PANEL)
def export(
    name: options.Name,
    file: Annotated[Path | None, typer.Argument(help="By default NAME.zip, or NAME.owl.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Or name it so.")] = None,
    format: Annotated[
        Literal["archive", "owl"] | None, typer.Option(help="owl if the file ends in .owl.")
    ] = None,
) -> None:
    """Write a whole collection as one archive, or its ontology as OWL."""
    target = file or output or Path(f"{name}.{'owl' if format == 'owl' else 'zip'}")
    with options.connect() as client, terminal.progress("Exporting"):
        client.export(name, target, format or ("owl" if target.suffix == ".owl" else "archive"))
    terminal.note(f"Wrote {target}")


@commands.command("import", rich_help_panel=PANEL)
def import_archive(
    file: Annotated[Path, typer.Argument(help="An archive that `sia export` wrote.")],
    name: Annotated[str | None, typer.Option(help="By default, the name that it had.")] = None,
) -> None:
    """Make a collection from an archive."""
    with options.connect() as client, terminal.progress("Importing"):
        made = client.import_archive(file, name)
    terminal.say(f"{made.name}: {made.examples} examples, {made.annotations} annotations")


@commands.command(rich_help_panel=PANEL)
def delete(
    query: Annotated[list[str] | None, typer.Argument(help="As for `sia search`.")] = None,
    collection: options.Collection = None,
    every: Annotated[bool, typer.Option("--all", help="Every annotation.")] = False,
    yes: options.Yes = False,
) -> None:
    """Delete annotations, and the images that nothing else refers to."""
    if bool(query) == every:
        raise BadInput("give either a query or --all")
    text = " ".join(query) if query else None
    with options.connect() as client:
        name = client.collection(collection).name
        _confirm(f"Delete from {name} every annotation{f' that matches {text}' * bool(text)}?", yes)
        terminal.say(f"Deleted {client.delete_matching(text, name)} annotations")


def _settings(settings: "CollectionSettings") -> list[tuple[str, str]]:
    from sia.cli.changelog import setting

    return [(name, setting(value)) for name, value in settings.by_name().items()]


def _confirm(question: str, yes: bool) -> None:
    if not yes:
        typer.confirm(question, abort=True, err=True)
