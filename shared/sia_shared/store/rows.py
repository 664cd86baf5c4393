"""Spreads a record over the rows of several tables, and puts it together again."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa

from sia_shared.domain.answer import Answer
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.labels import Standing, concepts_of
from sia_shared.domain.records import Image, Part, Record, Review
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import unpack
from sia_shared.query.terms import day_number, folded
from sia_shared.store import schema
from sia_shared.store.database import Row
from sia_shared.store.sql import fingerprint
from sia_shared.words import concept_space

Rows = list[dict[str, Any]]

SAID = ("confirmed", "agreed", "rejected")

_read_answers = msgspec.msgpack.Decoder(tuple[Answer, ...]).decode


def image_row(collection: int, record: Record, facets: Sequence[Standing]) -> dict[str, Any]:
    """The record's row in `images`, but for the numbers that the store gives it.

    `facets` are the standings of the whole image.
    """
    whole = record.whole
    return {
        "collection": collection,
        "taken": taken_on(record),
        "created": record.created,
        "changed": record.changed or record.created,
        "photo": photo_key(record.photo),
        "folder": fingerprint(folder_of(record.file)),
        "review_order": review_order(facets),
        "revision": record.revision,
        "version": record.version,
        "split": record.split,
        "plain": is_plain(record),
        "file_key": fingerprint(collection, record.file),
        "file_folded": folded(record.file),
        "file": record.file,
        "id": record.id,
        "owner": record.owner,
        "blob": record.image.blob,
        "page": record.image.page,
        "box": record.image.box,
        "original": record.image.original,
        "mask": whole.mask,
        "metadata": record.metadata,
        "looked": bool(whole.vectors) and NAMING in unpack(whole.vectors),
        "teaches_as": record.teaches_as,
    }


def is_plain(record: Record) -> bool:
    return not (record.regions or record.whole.review.given or record.template)


def review_order(facets: Sequence[Standing]) -> float | None:
    """The image's place in the review queue, the lowest first. None if it is not in it."""
    return min((-each.answer.priority for each in facets if not each.settled), default=None)


def photo_key(photo: str) -> int:
    return int(photo[:15], 16)


def taken_on(record: Record) -> int:
    """The day number of the photo's date, or 0 if it has none."""
    return day_number(record.metadata.date or "", "0")


def folder_of(file: str) -> str:
    return file.rpartition("/")[0]


def packed_answers(part: Part) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(part.answers), 1)


def _regions(_: int, record: Record) -> Rows:
    return [
        {"part": at, "box": part.box, "area": part.area, "drawn": part.drawn, "mask": part.mask}
        for at, part in enumerate(record.regions, 1)
    ]


def _vectors(_: int, record: Record) -> Rows:
    return [{"part": at, "packed": part.vectors} for at, part in enumerate(record.parts)]


def _answers(_: int, record: Record) -> Rows:
    return [{"part": at, "packed": packed_answers(part)} for at, part in enumerate(record.parts)]


def _reviews(_: int, record: Record) -> Rows:
    rows = []
    for at, review in enumerate(part.review for part in record.parts):
        said = [(concept, what) for what in SAID for concept in getattr(review, what)]
        for place, (concept, what) in enumerate(said):
            row = {"part": at, "place": place, "concept": concept, "said": what}
            rows.append(row | {"revision": review.revision})
    return rows


def _templates(_: int, record: Record) -> Rows:
    entries = concept_space.entries(record.template) if record.template else []
    return [
        {"place": place, "field": field, "text": text, "folded": folded(text)}
        for place, (field, text) in enumerate(entries)
    ]


def link_rows(collection: int, record: Record, taxonomy: Taxonomy) -> Rows:
    """The record's rows in `links`."""
    if not (record.template or any(part.review.accepted for part in record.parts)):
        return []
    links = concept_space.links(concepts_of(record, taxonomy), record.template)
    return [
        {"place": place, "concept_key": fingerprint(collection, concept), "link": link}
        for place, (concept, link) in enumerate(links)
    ]


DETAILS: dict[sa.Table, Callable[[int, Record], Rows]] = {
    schema.regions: _regions,
    schema.vectors: _vectors,
    schema.answers: _answers,
    schema.reviews: _reviews,
    schema.templates: _templates,
}
"""The other tables that hold a record, each with the function that gives its rows there."""


def record_from(image: Row, details: Mapping[sa.Table, Sequence[Row]]) -> Record:
    """The record that has this row in `images`, and these rows, in order, in the other tables."""
    vectors = {row.part: row.packed for row in details.get(schema.vectors, ())}
    answers = [_read_answers(zlib.decompress(row.packed)) for row in details[schema.answers]]
    reviews = details.get(schema.reviews, ())

    def part(at: int, **region: Any) -> Part:
        review = _review([row for row in reviews if row.part == at])
        return Part(vectors.get(at, b""), answers[at], review, **region)

    written = [(row.field, row.text) for row in details.get(schema.templates, ())]
    return Record(
        id=image.id,
        collection=image.name,
        file=image.file,
        owner=image.owner,
        image=Image(image.blob, image.page, image.box, image.original),
        split=image.split,
        created=image.created,
        revision=image.revision,
        metadata=image.metadata,
        whole=part(0, mask=image.mask),
        regions=tuple(
            part(row.part, box=row.box, area=row.area, drawn=row.drawn, mask=row.mask)
            for row in details.get(schema.regions, ())
        ),
        template=concept_space.template_of(written) if written else None,
        version=image.version,
        changed=0 if image.changed == image.created else image.changed,
        teaches_as=image.teaches_as,
    )


def _review(rows: Sequence[Row]) -> Review:
    if not rows:
        return Review()
    confirmed, agreed, rejected = (
        tuple(row.concept for row in rows if row.said == what) for what in SAID
    )
    return Review(confirmed, agreed, rejected, rows[0].revision)
