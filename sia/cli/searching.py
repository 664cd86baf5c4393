"""`sia search`, `count` and `refresh`."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sia import terminal
from sia.cli import options
from sia.cli.picking import picked
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from sia import Annotation, Client
    from sia_shared.wire.counts import Counts, Freshness

commands = typer.Typer()
PANEL = "Review"

Terms = Annotated[
    list[str] | None, typer.Argument(metavar="[QUERY]...", help="Such as: terrier size:small")
]
Images = Annotated[list[str] | None, typer.Option(metavar="IMAGE", help="An id or a file.")]
Since = Annotated[
    str | None,
    typer.Option(
        metavar="TIME", help="Only what is new or changed since 2026-05-17T09:30, in UTC."
    ),
]


@commands.command(rich_help_panel=PANEL)
def search(
    query: Terms = None,
    collection: options.Collection = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Find photos that show this.")
    ] = None,
    wait: Annotated[
        bool | None,
        typer.Option(
            help="For answers of an older revision, by default. For photos that --text cannot "
            "compare yet, by default unless `sia up` is running."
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
    since: Since = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="By default all, or 20 if they are ranked.")
    ] = None,
    format: options.Format = None,
    output: options.Output = None,
    base: options.Base = None,
) -> None:
    """Find stored annotations, and write their current answers in any format."""
    from sia import outputs
    from sia.files import Outcome

    format = options.format_for(format, output)
    terms, after, by_likeness = " ".join(query or ()), _moment(since), bool(image or like or unlike)
    if text is not None and (by_likeness or review):
        raise BadInput("--text goes with a query, but not with --image, --like or --review")
    ranked, patient = text is not None or by_likeness, wait is not False
    if ranked and after:
        raise BadInput("with --text, --image or --like, put changed:>TIME in the query instead")
    most, revisions = limit or (20 if ranked or review else None), Counter[int]()
    order: Literal["review", "oldest"] = "review" if review else "oldest"
    with options.connect(follow=text is not None) as client:
        # A glance at the best few need not wait for all the others.
        if patient and not review and not (ranked and format == "table"):
            client.total(terms, collection, wait=False)  # a mistake need not wait
            _catch_up(client, collection)
        total = None
        if text is not None:
            found = _in_words(client, text, collection, terms, wait)
        elif by_likeness:
            good, bad = (
                [picked(client, e, collection) for e in each or ()] for each in (like, unlike)
            )
            hits = client.similar(
                image or b"", collection, like=good, unlike=bad, by=by, query=terms
            )
            found = (annotation for annotation, _ in hits)
        elif review:
            size = min(most or 500, 500)
            found = client.search(
                terms, collection, order=order, since=after, wait=patient, page_size=size
            )
        else:
            found = client.answers(terms, collection, since=after, wait=patient)
        if most and not ranked:
            total = client.total(terms, collection, order=order, since=after, wait=False)

        def outcomes() -> Iterator[Outcome]:
            for each in islice(found, most):
                revisions[each.revision] += 1
                yield Outcome(each.file, None, each)

        lookup = client.lookup(collection, base)
        failed = outputs.write(
            outcomes(), format, output, mpeg7=lambda a: client.mpeg7(a.id), lookup=lookup
        )
    if not ranked:
        terminal.note(_summary(revisions, total, review))
    raise typer.Exit(1 if failed else 0)


@commands.command(rich_help_panel=PANEL)
def count(
    query: Terms = None,
    collection: options.Collection = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN,...",
            help="concept, facet, verdict, folder, folder:DEPTH, day, month, year, or a facet.",
        ),
    ] = None,
    since: Since = None,
    wait: Annotated[bool, typer.Option(help="For answers of an older revision.")] = True,
    format: Annotated[
        Literal["table", "csv", "json"] | None,
        typer.Option("--format", "-f", help="By default a table, or CSV with --output."),
    ] = None,
    output: options.Output = None,
) -> None:
    """Count the photos that match, in groups. Copies of a photo count once."""
    import msgspec

    from sia.outputs.disk import write_stream
    from sia_shared.formats.counts import write_counts

    terms, after, columns = " ".join(query or ()), _moment(since), by or ()
    if format == "table" and output:
        raise BadInput("a table is for the screen; with --output, give --format csv or json")
    with options.connect() as client:
        if wait and not client.freshness(collection).current:
            client.count(terms, collection, by=columns, wait=False)  # a mistake need not wait
            _catch_up(client, collection)
        counts = client.count(terms, collection, by=columns, since=after, wait=wait)
    if format == "json" or (not format and output and output.suffix.lower() == ".json"):
        write_stream([msgspec.json.encode(counts), b"\n"], output)
    elif format == "csv" or output:
        write_stream([write_counts(counts)], output)
    else:
        headings, *rows = counts.table()
        cells = ([_cell(value) for value in row] for row in rows)
        terminal.table([str(heading).capitalize() for heading in headings], cells)
    for remark in _remarks(counts):
        terminal.note(remark)


@commands.command(rich_help_panel=PANEL)
def refresh(collection: options.Collection = None) -> None:
    """Bring the stored answers up to the live revision now, and not in the background."""
    with options.connect() as client:
        revision = _catch_up(client, collection)
        photos = _some(client.freshness(collection).annotations, "annotation")
    terminal.say(f"Refreshed: {photos} at revision {revision}")


def _catch_up(client: "Client", collection: str | None) -> int:
    from sia.cli.following import Notes
    from sia_shared.wire.api import Progress

    note = Notes()

    def report(state: "Freshness") -> None:
        doing = "Fitting the latest feedback" if state.refitting else "Renewing the stored answers"
        done = 0 if state.refitting else state.annotations - state.behind
        note(Progress(doing=doing, done=done, total=state.annotations, unit="annotations"))

    return client.catch_up(collection, report)


def _moment(text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise BadInput("write --since as 2026-05-17 or 2026-05-17T09:30, in UTC") from None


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


def _summary(revisions: Counter[int], total: int | None, review: bool) -> str:
    """`revisions` counts the annotations that were written, out of `total` if not all were."""
    written = revisions.total()
    found = _some(max(total or 0, written), "photo" if review else "annotation")
    found += " to review" if review else ""
    if written < (total or 0):
        found = f"The first {written:,} of {found}"
    if len(revisions) > 1:
        return f"{found}, at revisions {min(revisions)} to {max(revisions)}"
    return f"{found}, at revision {min(revisions)}" if revisions else found


def _remarks(counts: "Counts") -> Iterator[str]:
    yield f"{_some(counts.photos, 'photo')}, at revision {counts.revision}"
    if counts.behind:
        yield f"Still of an older revision: {_some(counts.behind, 'answer')}"
    if counts.audited:
        yield (
            f"Estimate is the number that truly show it, going by {counts.audited:,} audited "
            "photos. Low to High is its 95% interval."
        )


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
