"""The rows and columns of the CSV and the workbook: a row for each image, and for each region."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields

from sia_shared.domain.annotation import Annotation, Finding, Label, Template
from sia_shared.domain.taxonomy import ONLY_FACET
from sia_shared.formats.findings import Part, by_facet, parts
from sia_shared.formats.legend import Legend

Row = dict[str, object]

FIXED = {
    "file": "The photo's name, or its path from the folder that was annotated",
    "verdict": "match; broader, if only a more general concept is sure; or unknown",
    "concept": "The answer's label; where there are more, the first facet's best",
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
    "rejected": "The labels that a person has ruled out",
}
"""The columns of every collection, with their meanings. Scripts count on their places."""
OF_A_FACET = {
    "": "The label for {}",
    "_verdict": "The verdict for {}",
    "_confidence": "The probability of the label for {}",
    "_source": "Who gave the label for {}",
}
"""What follows a facet's name in each of its headings."""


def columns(legend: Legend) -> dict[str, str]:
    """A collection's headings, in order, with their meanings."""
    meanings, names = dict(FIXED), tuple(facet.name for facet in legend.facets)
    for facet in legend.facets:
        if facet.several or names != (ONLY_FACET,):
            what = f"{facet.name}; several, with ; between them" if facet.several else facet.name
            for ending, meaning in OF_A_FACET.items():
                meanings[_facet_heading(facet.name, names) + ending] = meaning.format(what)
    for name in legend.properties:
        meanings[_property_heading(name, names)] = f"What the vocabulary gives as {name}"
    return meanings


def rows(annotation: Annotation) -> Iterator[Row]:
    """Each row's cells by heading. Empty cells are None, or left out."""
    for part in parts(annotation):
        yield _fixed_cells(annotation, part) | _label_cells(by_facet(annotation, part.said))


def _fixed_cells(annotation: Annotation, part: Part) -> Row:
    row: Row = {
        "file": annotation.file,
        "verdict": part.said.verdict,
        "source": part.said.source,
        "page": annotation.metadata.page,
        "region": part.region or None,
        "date": annotation.metadata.date,
        "photographer": annotation.metadata.photographer,
        "collection": annotation.collection,
        "revision": annotation.revision,
        "id": annotation.id,
        **part.said.grounds,
        "rejected": "; ".join(each.label for each in part.said.rejections),
    }
    if (rival := annotation.explanation.rival) and not part.region:
        row["rival"] = rival.label
    if gps := annotation.metadata.gps:
        row["latitude"], row["longitude"] = gps
    if annotation.template and not part.region:
        row.update({field: "; ".join(words) for field, words in vars(annotation.template).items()})
    if part.box:
        row.update(zip(("x", "y", "width", "height"), part.box, strict=True))
    if concept := part.said.concept:
        row.update(
            concept=concept.label,
            confidence=round(part.said.confidence, 4),
            name=concept.name,
            iri=concept.iri,
            path=" > ".join(concept.path),
            definition=concept.definition,
            properties="; ".join(f"{k}: {', '.join(v)}" for k, v in concept.properties.items()),
        )
    return row


def _label_cells(facets: dict[str, list[Finding]]) -> Row:
    """Each facet's columns, and each property's with the values of all the labels."""
    row: Row = {}
    names = tuple(facets)
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for name, labels in facets.items():
        concepts = [each.concept for each in labels if each.concept]
        chances = [round(each.confidence, 4) for each in labels if each.concept]
        several = isinstance(labels[0], Label) and labels[0].several
        cells = (
            "; ".join(each.label for each in concepts),
            "; ".join(each.verdict for each in labels),
            "; ".join(map(str, chances)) if several else next(iter(chances), None),
            "; ".join(each.source for each in labels),
        )
        heading = _facet_heading(name, names)
        row.update(zip((heading + ending for ending in OF_A_FACET), cells, strict=True))
        for concept in concepts:
            for key, texts in concept.properties.items():
                values[key] |= dict.fromkeys(texts)
    return row | {_property_heading(key, names): "; ".join(texts) for key, texts in values.items()}


def _facet_heading(name: str, facets: tuple[str, ...]) -> str:
    if facets == (ONLY_FACET,):
        return "labels"
    return f"facet:{name}" if _is_reserved(name) else name


def _property_heading(name: str, facets: tuple[str, ...]) -> str:
    taken = {_facet_heading(each, facets).casefold() for each in facets}
    return f"property:{name}" if _is_reserved(name) or name.casefold() in taken else name


def _is_reserved(name: str) -> bool:
    """Whether a name of the user's could be mistaken for another column, in any letter case."""
    endings = tuple(filter(None, OF_A_FACET))
    return name.casefold() in FIXED or name.casefold().endswith(endings) or ":" in name
