"""Answers records from their vectors. Uploads and stored annotations both come this way."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from sia_ranker.answering.model import BATCH
from sia_ranker.facets.model import CollectionModel
from sia_shared.domain.answer import Answer
from sia_shared.domain.records import UNANSWERED, Record
from sia_shared.domain.revise import lessons
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors, covers, unpack
from sia_shared.paging import pages
from sia_shared.store.collections import StoredCollection

Wanted = tuple[tuple[str, ...], ...]
"""For each part of a record, the descriptors that it lacks."""
_Attempt = tuple[Vectors, tuple[Answer, ...] | None]


def answered(
    model: CollectionModel | None,
    record: Record,
    collection: StoredCollection,
    taxonomy: Taxonomy,
    stored: Record | None = None,
) -> Record | Wanted:
    """The record with the answers of the collection's revision, or else what it lacks for them.

    The examples that its feedback gave are left out, since it would only echo them. A draft does
    not know that feedback, so it comes with the `stored` record.
    """
    if model and (own := _taught(stored or record)):
        model = model.amended([], own, taxonomy)
    return _together(model, [record], collection, taxonomy)[0]


def each_answered(
    model: CollectionModel | None,
    records: Iterable[Record],
    collection: StoredCollection,
    taxonomy: Taxonomy,
) -> Iterator[Record | Wanted]:
    """What `answered` gives for each stored record, but faster, a batch at a time."""
    for batch in pages(records, BATCH):
        alone = {record.id for record in batch if _taught(record)}
        rest = iter(_together(model, [r for r in batch if r.id not in alone], collection, taxonomy))
        for each in batch:
            yield answered(model, each, collection, taxonomy) if each.id in alone else next(rest)


def _taught(record: Record) -> list[str]:
    """The ids of the positive examples that a record's feedback gave."""
    return [example.id for example, _ in lessons(record).values() if not example.negative]


def _together(
    model: CollectionModel | None,
    records: Sequence[Record],
    collection: StoredCollection,
    taxonomy: Taxonomy,
) -> list[Record | Wanted]:
    first = (model or collection).first_look
    every = model.descriptors if model else first
    images = [unpack(part.vectors) for record in records for part in record.parts]
    attempts: list[tuple[Answer, ...] | None] = (
        model.attempts(images, taxonomy)
        if model
        else [(UNANSWERED,) if covers(image, first) else None for image in images]
    )

    def lacking(image: Vectors) -> tuple[str, ...]:
        needed = every if covers(image, first) else first
        return tuple(name for name in needed if name not in image)

    def result(record: Record, parts: list[_Attempt]) -> Record | Wanted:
        found = [answers for _, answers in parts if answers]
        if len(found) < len(parts):
            return tuple(() if answers else lacking(image) for image, answers in parts)
        whole, *regions = (replace(p, answers=a) for p, a in zip(record.parts, found, strict=True))
        return replace(record, revision=collection.revision, whole=whole, regions=tuple(regions))

    tried = zip(images, attempts, strict=True)
    return [result(record, list(islice(tried, len(record.parts)))) for record in records]
