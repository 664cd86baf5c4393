"""`sia correct`, `region`, `template`, `words` and `discover`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sia import terminal
from sia.cli import options
from sia.cli.picking import picked
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from sia import Annotation

commands = typer.Typer()
PANEL = "Review"

Strokes = Annotated[list[str] | None, typer.Option(metavar='"X,Y X,Y"', help="A stroke.")]
Field = Literal["agents", "objects", "relations", "time", "place", "activity", "impressions"]


@commands.command(rich_help_panel=PANEL)
def correct(
    image: options.Id,
    concept: Annotated[str | None, typer.Argument(help="By default, the one answered.")] = None,
    collection: options.Collection = None,
    reject: Annotated[bool, typer.Option("--reject", help="It is not that concept.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take feedback back.")] = False,
    region: Annotated[int | None, typer.Option(min=1, help="Counted from 1.")] = None,
    facet: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default the concept's, or the first.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Confirm every label.")] = False,
) -> None:
    """Confirm, correct, add or reject a label. The collection learns from it at once."""
    if every and (concept or facet or reject or undo):
        raise BadInput("--all confirms every label, so it takes no concept, facet, reject or undo")
    position = region - 1 if region else None
    with options.connect() as client:
        id = picked(client, image, collection)
        if undo:
            _show(client.undo(id, concept, region=position, facet=facet))
        else:
            said = client.feedback(
                id, concept, relevant=not reject, region=position, facet=facet, all=every
            )
            _show(said)


@commands.command(rich_help_panel=PANEL)
def region(
    image: options.Id,
    collection: options.Collection = None,
    box: Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Add this region.")] = None,
    foreground: Strokes = None,
    background: Strokes = None,
    mask: Annotated[Path | None, typer.Option(help="Write its mask to this PNG.")] = None,
    erase: Annotated[int | None, typer.Option(min=1, help="Remove this region.")] = None,
) -> None:
    """Mark a subject with a box and strokes, which GrabCut refines; or remove a region."""
    from sia.outputs.disk import write_stream

    if bool(box) == bool(erase):
        raise BadInput("give either --box or --erase")
    on, off = ([options.numbers(s, "X,Y X,Y") for s in e or ()] for e in (foreground, background))
    with options.connect() as client:
        id = picked(client, image, collection)
        if erase:
            return _show(client.erase(id, erase - 1))
        _show(client.draw(id, options.numbers(box or "", "X,Y,W,H", count=4), on, off))
        if mask:
            write_stream([client.mask(id, 0)], mask)
    return None


@commands.command(rich_help_panel=PANEL)
def template(
    image: options.Id,
    entries: Annotated[
        list[str] | None, typer.Argument(metavar="[FIELD=TEXT]...", help="FIELD= empties one.")
    ] = None,
    collection: options.Collection = None,
) -> None:
    """Show an image's description and suggestions for it, or replace some of its fields."""
    given = options.pairs(entries, "FIELD=TEXT")
    with options.connect() as client:
        found = client.template(id := picked(client, image, collection))
        if wrong := {field for field, _ in given}.difference(found.fields):
            raise BadInput(f"a template has no {wrong.pop()!r}; it has {', '.join(found.fields)}")
        if given:
            fields = {field: tuple(t for f, t in given if f == field) for field, _ in given}
            client.fill(id, replace(found.written, **fields))
            found = client.template(id)
    rows = (
        (
            field,
            "; ".join(getattr(found.written, field)),
            "; ".join(f"{e.text} ({e.origin})" for e in found.suggested if e.field == field),
        )
        for field in found.fields
    )
    terminal.table(("Field", "Written", "Suggested"), rows)


@commands.command(rich_help_panel=PANEL)
def words(field: Field, prefix: str) -> None:
    """Complete a word for a template's field, from WordNet."""
    with options.connect() as client:
        found = client.complete(field, prefix)
    rows = (
        (e.word, *(", ".join(each) for each in (e.synonyms, e.is_a, e.causes, e.entails)))
        for e in found
    )
    terminal.table(("Word", "Synonyms", "Is a", "Causes", "Entails"), rows)


@commands.command(rich_help_panel=PANEL)
def discover(
    collection: options.Collection = None,
    group: Annotated[str | None, typer.Option(help="A group's id, to give it a --name.")] = None,
    name: Annotated[str | None, typer.Option(help="The new concept.")] = None,
    parent: Annotated[str | None, typer.Option(help="The concept that it goes under.")] = None,
    facet: Annotated[str | None, typer.Option(help="To look in; by default the first.")] = None,
    json: options.Json = False,
) -> None:
    """Group the images that have no match, or turn a group into a new concept."""
    if bool(group) != bool(name):
        raise BadInput("--group and --name go together")
    with options.connect() as client:
        if group and name:
            home = client.annotation(client.group(group).annotations[0]).collection
            found = client.group(group)  # last, so that its versions count
            iri = client.name_concept(name, found.annotations, home, parent=parent or found.parent)
            return terminal.say(f"{name} ({iri}) has learned from {len(found.annotations)} images")
        groups = client.discover(collection, facet=facet)
    if json:
        return terminal.json(groups)
    if not groups:
        return terminal.note("No group of unfamiliar images was found.")
    rows = (
        (
            each.id,
            each.size,
            f"{each.cohesion:.2f}",
            each.proposal.label if each.proposal else "-",
            ", ".join(each.typical),
        )
        for each in groups
    )
    terminal.table(("Group", "Images", "Cohesion", "Perhaps", "Typical"), rows)
    terminal.note("Cohesion: how alike they are, up to 1. Perhaps: a name that fits them.")
    return terminal.note("Make one a concept with: sia discover --group GROUP --name NAME")


def _show(annotation: "Annotation") -> None:
    from sia.outputs import table
    from sia.outputs.disk import write_stream

    write_stream(table.write([annotation], colour=table.wants_colour()), None)
