"""The table that people read, printed row by row."""

import os
import sys
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from sia.printable import printable
from sia_shared.domain.annotation import Annotation, Finding, Rival
from sia_shared.formats.findings import Placed, findings

HEADINGS = ("File", "Verdict", "Concept", "Confidence", "Ancestry")
FIRST_WIDTHS = (32, 12, 24, 11, 0)
WIDEST = 64
BOLD, DIM, PLAIN, GREEN, YELLOW = "1", "2", "0", "32", "33"
VERDICTS = {
    "match": ("match", GREEN),
    "broader": ("some kind of", YELLOW),
    "unknown": ("unknown", DIM),
}


def write(annotations: Iterable[Annotation], *, colour: bool) -> Iterator[bytes]:
    """Later rows are not known yet, so a column widens when a cell outgrows it."""
    widths = list(FIRST_WIDTHS)
    for number, annotation in enumerate(annotations):
        rows = [_row(annotation, placed) for placed in findings(annotation)]
        if number == 0:
            rows.insert(0, [(heading, BOLD) for heading in HEADINGS])
        for row in rows:
            for column, (text, _) in enumerate(row):
                widths[column] = max(widths[column], min(cell_len(text), WIDEST))
        yield "".join(_line(row, widths, colour) for row in rows).encode()


def wants_colour() -> bool:
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not refused


def _row(annotation: Annotation, placed: Placed) -> list[tuple[str, str]]:
    """Each cell's text and style."""
    finding, concept = placed.finding, placed.finding.concept
    where = f"  region {placed.region}" if placed.region else annotation.file
    if annotation.metadata.pages > 1 and not placed.region:
        where += f" (page {annotation.metadata.page} of {annotation.metadata.pages})"
    if placed.box:
        where += " at {},{} {}x{}".format(*placed.box)
    confidence = f"{finding.confidence:.0%}" if concept else ""
    label = concept.label if concept else ""
    if hint := _hint(finding, None if placed.region else annotation.explanation.rival):
        label = f"{label} ({hint})".lstrip()
    cells = [
        (where, PLAIN),
        VERDICTS[finding.verdict],
        (label, BOLD),
        ("by a person" if finding.source == "person" else confidence, PLAIN),
        (" > ".join(concept.path[:-1]) if concept else "", DIM),
    ]
    return [(printable(text), style) for text, style in cells]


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


def _line(row: list[tuple[str, str]], widths: list[int], colour: bool) -> str:
    cells = (
        (f"\x1b[{style}m{text}\x1b[0m" if colour and text else text)
        + " " * (width - cell_len(text))
        for (text, style), width in zip(row, widths, strict=True)
    )
    return "  ".join(cells).rstrip() + "\n"
