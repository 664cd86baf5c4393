"""The rows and columns of the CSV and the workbook: a row for each image, and for each region."""

from collections.abc import Iterator
from dataclasses import fields

from sia_shared.domain.annotation import Annotation, Template
from sia_shared.formats.findings import Placed, findings
from sia_shared.formats.legend import Legend

Row = dict[str, object]

FIXED = {
    "file": "The photo's name, or its path from the folder that was annotated",
    "verdict": "match; broader, if only a more general concept is sure; or unknown",
    "concept": "The answer's label",
    "confidence": "The probability that the answer is right, from 0 to 1",
    "source": "Who gave the answer: machine or person",
    "name": "The concept's name: that of its folder, or the end of its IRI",
    "iri": "The concept's identifier, which stays the same when its label changes",
    "path": "The concept with its ancestors, broadest first",
    "definition": "What the vocabulary says that the concept means",
    "properties": "All that the vocabulary says of the concept and its ancestors",
    "page": "The page or frame of the file, from 1",
    "region": "The region's number, from 1; empty on the image's own row",
    "x": "The left edge of the box, in pixels of the upright image; empty for the whole image",
    "y": "The top edge of the box",
    "width": "The width of the box",
    "height": "The height of the box",
    "date": "When the photo was taken, by its own metadata",
    "photographer": "Who took it, by its own metadata",
    "collection": "The collection that answered",
    "revision": "The collection's revision when the machine answered",
    "id": "The annotation's id, which sia correct takes",
    "latitude": "Degrees north, if the collection keeps GPS",
    "longitude": "Degrees east, if the collection keeps GPS",
    **{f.name: f"What a person wrote under {f.name} in the template" for f in fields(Template)},
    "basis": "What the machine went by: examples, or the concept's name alone",
    "reason": "Why it is unknown: unfamiliar (like no concept) or undecided (like several)",
    "rival": "What else the photo may show, going by a name alone",
}
"""The columns of every collection, with their meanings. Scripts count on their places."""


def columns(legend: Legend) -> dict[str, str]:
    """A collection's headings, in order, with their meanings."""
    meanings = dict(FIXED)
    for name in legend.properties:
        meanings[_property_heading(name)] = f"The concept's {name}, from the vocabulary"
    return meanings


def rows(annotation: Annotation) -> Iterator[Row]:
    """Each row's cells by heading. Empty cells are None, or left out."""
    return (_row(annotation, placed) for placed in findings(annotation))


def _row(annotation: Annotation, placed: Placed) -> Row:
    row: Row = {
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
        row.update({_property_heading(k): "; ".join(v) for k, v in concept.properties.items()})
    return row


def _property_heading(name: str) -> str:
    return f"property:{name}" if name.casefold() in FIXED or ":" in name else name
