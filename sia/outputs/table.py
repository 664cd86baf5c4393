"""The table that people read, printed row by row."""

import os
import sys
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from sia.printable import printable
from sia_shared.domain.annotation import Annotation, Finding, ResolvedConcept, Rival
from sia_shared.formats.findings import Placed, findings, has_facets

FIRST_WIDTHS = {
    "File": 32,
    "Facet": 10,
    "Verdict": 12,
    "Concept": 24,
    "Confidence": 11,
    "Ancestry": 0,
}
WIDEST = 64
BOLD, DIM, PLAIN, GREEN, YELLOW = "1", "2", "0", "32", "33"
VERDICTS = {
    "match": ("match", GREEN),
    "broader": ("some kind of", YELLOW),
    "unknown": ("unknown", DIM),
}
KEY = {
    "Facet": "one of the questions that the collection asks of each photo",
    "Confidence": "the chance that the concept is right",
    "Ancestry": "the broader concepts above it",
    "some kind of": "SIA is sure only of this broader concept; any guess below it has a ?",
    "unknown": "the photo is like no concept, or like several; any guesses have a ?",
    "by name": "the concept has no example yet, so SIA went by its name",
    "not": "a person has ruled this out",
}
"""What the table's own words mean."""

Row = dict[str, tuple[str, str]]
"""Each cell's text and style, by heading."""


def write(
    annotations: Iterable[Annotation], *, colour: bool, explain: bool = False
) -> Iterator[bytes]:
    """A row for each label. With `explain`, a key to the words that were used follows.

    Later rows are not known yet, so a column widens when a cell outgrows it.
    """
    widths: dict[str, int] = {}
    used: set[str] = set()
    for annotation in annotations:
        labels = list(findings(annotation))
        rows = [_row(annotation, placed) for placed in labels]
        if not widths:
            faceted = has_facets(annotation)
            widths = {name: n for name, n in FIRST_WIDTHS.items() if faceted or name != "Facet"}
            rows.insert(0, {heading: (heading, BOLD) for heading in widths})
        for heading, width in widths.items():
            widths[heading] = max(width, *(min(cell_len(row[heading][0]), WIDEST) for row in rows))
        used.update(widths, *map(_words, labels))
        yield "".join(_line(row, widths, colour) for row in rows).encode()
    if explain and used:
        key = "\n".join(f"{word}: {meaning}" for word, meaning in KEY.items() if word in used)
        yield f"\n{_styled(key, DIM, colour)}\n".encode()


def wants_colour() -> bool:
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not refused


def _row(annotation: Annotation, placed: Placed) -> Row:
    finding, concept = placed.finding, placed.finding.concept
    confidence = f"{finding.confidence:.0%}" if concept else ""
    label = concept.label if concept else ""
    hints = [_hint(finding, _rival(annotation, placed))]
    hints += [f"not {each.label}" for each in placed.rejected]
    if hint := "; ".join(filter(None, hints)):
        label = f"{label} ({hint})".lstrip()
    cells = (
        (_where(annotation, placed) if placed.number == 1 else "", PLAIN),
        (placed.facet or "", PLAIN),
        VERDICTS[finding.verdict],
        (label, BOLD),
        ("by a person" if finding.source == "person" else confidence, PLAIN),
        (" > ".join(_ancestry(concept, placed.facet)) if concept else "", DIM),
    )
    return dict(zip(FIRST_WIDTHS, ((printable(text), style) for text, style in cells), strict=True))


def _where(annotation: Annotation, placed: Placed) -> str:
    where = f"  region {placed.region}" if placed.region else annotation.file
    if annotation.metadata.pages > 1 and not placed.region:
        where += f" (page {annotation.metadata.page} of {annotation.metadata.pages})"
    return where + (" at {},{} {}x{}".format(*placed.box) if placed.box else "")


def _ancestry(concept: ResolvedConcept, facet: str | None) -> tuple[str, ...]:
    """What is above the concept, below the root of its facet if that has a name."""
    return concept.lineage[1:-1] if facet else concept.path[:-1]


def _rival(annotation: Annotation, placed: Placed) -> Rival | None:
    """The whole image's rival in the facet, for its first label: the one with candidates."""
    if placed.region or (placed.finding.concept and not placed.finding.candidates):
        return None
    return annotation.explanations.get(placed.facet or "", annotation.explanation).rival


def _words(placed: Placed) -> Iterator[str]:
    """Which of the key's words a label's row shows."""
    yield VERDICTS[placed.finding.verdict][0]
    if placed.finding.basis == "name" and placed.finding.verdict == "match":
        yield "by name"
    if placed.rejected:
        yield "not"


def _hint(finding: Finding, rival: Rival | None) -> str:
    """What else the machine has to say of its answer."""
    likeliest = [each.label for each in finding.candidates]
    if finding.source == "person":
        return ""
    if rival:
        return str(rival)
    if finding.verdict == "match":
        return "by name" if finding.basis == "name" else ""
    if finding.verdict == "broader":
        return f"{likeliest[0]}?" if likeliest else ""
    return f"{' or '.join(likeliest[:2])}?" if finding.reason == "undecided" else ""


def _line(row: Row, widths: dict[str, int], colour: bool) -> str:
    cells = (
        _styled(*row[heading], colour) + " " * (width - cell_len(row[heading][0]))
        for heading, width in widths.items()
    )
    return "  ".join(cells).rstrip() + "\n"


def _styled(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and text else text
