"""CSV for spreadsheets: a row for each annotation, and one for each of its regions."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import fields

from sia_shared.domain.annotation import Annotation, Template
from sia_shared.formats.findings import Placed, findings

COLUMNS = (
    *("file", "verdict", "concept", "confidence", "source"),
    *("name", "iri", "path", "definition", "properties"),
    *("page", "region", "x", "y", "width", "height"),
    *("date", "photographer", "collection", "revision", "id"),
    *("latitude", "longitude"),
    *(field.name for field in fields(Template)),
    *("basis", "reason", "rival"),
)


def write(annotations: Iterable[Annotation]) -> Iterator[bytes]:
    yield _line(COLUMNS)
    for annotation in annotations:
        for placed in findings(annotation):
            row = _row(annotation, placed)
            yield _line(row.get(column) for column in COLUMNS)


def _row(annotation: Annotation, placed: Placed) -> dict[str, object]:
    row: dict[str, object] = {
        "file": annotation.file,
        "verdict": placed.finding.verdict,
        "source": placed.finding.source,
        "page": annotation.metadata.page,
        "region": placed.region or None,
        "date": annotation.metadata.date,
        "photographer": annotation.metadata.photographer,
        "collection": annotation.collection,
        "revision": annotation.revision,
        "id": annotation.id,
        **placed.finding.grounds,
    }
    if (rival := annotation.explanation.rival) and not placed.region:
        row["rival"] = rival.label
    if gps := annotation.metadata.gps:
        row["latitude"], row["longitude"] = gps
    if annotation.template and not placed.region:
        row.update({field: "; ".join(words) for field, words in vars(annotation.template).items()})
    if placed.box:
        row.update(zip(("x", "y", "width", "height"), placed.box, strict=True))
    if concept := placed.finding.concept:
        row.update(
            concept=concept.label,
            confidence=round(placed.finding.confidence, 4),
            name=concept.name,
            iri=concept.iri,
            path=" > ".join(concept.path),
            definition=concept.definition,
            properties="; ".join(f"{k}: {', '.join(v)}" for k, v in concept.properties.items()),
        )
    return row


def _line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(map(_inert, cells))
    return text.getvalue().encode()


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell
