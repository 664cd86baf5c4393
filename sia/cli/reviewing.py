"""`sia search`, `correct`, `region`, `template`, `words` and `discover`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sia import terminal
from sia.cli import options
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from sia import Annotation, Client

commands = typer.Typer()
PANEL = "Review"

Images = Annotated[list[str] | None, typer.Option(metavar="IMAGE", help="An id or a file.")]
Strokes = Annotated[list[str] | None, typer.Option(metavar='"X,Y X,Y"', help="A stroke.")]
Field = Literal["agents", "objects", "relations", "time", "place", "activity", "impressions"]


@commands.command(rich_help_panel=PANEL)
def search(
    query: Annotated[list[str] | None, typer.Argument(help="Such as: terrier size:small")] = None,
    collection: options.Collection = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Find photos that show this.")
    ] = None,
    wait: Annotated[
        bool | None,
        typer.Option(
            help="For photos that --text cannot compare yet. By default, unless `sia up`."
        ),
    ] = None,
    image: Annotated[Path | None, typer.Option(help="Find photos like this one.")] = None,
    like: Images = None,
    unlike: Images = None,
    by: Annotated[
        Literal["image", "description"], typer.Option(help="What --like compares.")
    ] = "image",
    review: Annotated[
        bool, typer.Option("--review", help="Unreviewed only, those that teach most first.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="By default all, or 20 if they are ranked.")
    ] = None,
    format: options.Format = "table",
    output: options.Output = None,
    base: options.Base = None,
) -> None:
    """Find stored annotations, and write their current answers in any format."""
    from sia import outputs
    from sia.files import Outcome

    terms, by_likeness = " ".join(query or ()), bool(image or like or unlike)
    if text is not None and (by_likeness or review):
        raise BadInput("--text goes with a query, but not with --image, --like or --review")
    most = limit or (20 if text or by_likeness or review else None)
    with options.connect(follow=text is not None) as client:
        if text is not None:
            found = _in_words(client, text, collection, terms, wait)
        elif by_likeness:
            good, bad = (
                [_id(client, e, collection) for e in each or ()] for each in (like, unlike)
            )
            hits = client.similar(
                image or b"", collection, like=good, unlike=bad, by=by, query=terms
            )
            found = (annotation for annotation, _ in hits)
        else:
            order: Literal["review", "oldest"] = "review" if review else "oldest"
            pages = client.search(terms, collection, order=order, page_size=min(most or 500, 500))
            found = pages
        outcomes = (Outcome(each.file, None, each) for each in islice(found, most))
        lookup = client.lookup(collection, base)
        failed = outputs.write(
            outcomes, format, output, mpeg7=lambda a: client.mpeg7(a.id), lookup=lookup
        )
    raise typer.Exit(1 if failed else 0)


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
        id = _id(client, image, collection)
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
        id = _id(client, image, collection)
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
        found = client.template(id := _id(client, image, collection))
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


def _in_words(
    client: "Client", text: str, collection: str | None, query: str, wait: bool | None
) -> Iterator["Annotation"]:
    # A system that stops with this command would never get to the remaining photos.
    wait = options.temporary() if wait is None else wait
    ranking = client.search_text(text, collection, query=query, wait=wait)
    if ranking.pending and wait:
        terminal.note(f"Not compared, since they are new or unreadable: {ranking.pending:,} photos")
    elif ranking.pending:
        terminal.note(
            f"Still to come, after their second look: {ranking.pending:,} photos. "
            "Search again later, or give --wait."
        )
    return (annotation for annotation, _ in ranking)


def _id(client: "Client", image: str, collection: str | None) -> str:
    if re.fullmatch("[0-9a-f]{24}", image):
        return image
    found = [each.id for each in client.search("", collection, file=image)]
    if len(found) != 1:
        which = f"; give one id: {', '.join(found)}" if found else ""
        raise BadInput(f"{len(found) or 'no'} annotations have the file {image!r}{which}")
    return found[0]


def _show(annotation: "Annotation") -> None:
    from sia.outputs import table
    from sia.outputs.disk import write_stream

    write_stream(table.write([annotation], colour=table.wants_colour()), None)
