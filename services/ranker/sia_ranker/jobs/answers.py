"""Answers a record from its vectors. Uploads and stored annotations both come this way."""

from msgspec.structs import replace

from sia_ranker.facets.model import CollectionModel
from sia_shared.domain.records import UNANSWERED, Record
from sia_shared.domain.revise import lessons
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors, covers, unpack
from sia_shared.store.collections import StoredCollection

Wanted = tuple[tuple[str, ...], ...]
"""For each part of a record, the descriptors that it lacks."""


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
    own = [example.id for example, _ in lessons(stored or record).values() if not example.negative]
    if model and own:
        model = model.amended([], own, taxonomy)
    vectors = [unpack(part.vectors) for part in record.parts]
    if any(wanted := tuple(_wanted(each, model, collection, taxonomy) for each in vectors)):
        return wanted
    answers = model.answers(vectors, taxonomy) if model else [(UNANSWERED,)] * len(vectors)
    whole, *regions = (replace(p, answers=a) for p, a in zip(record.parts, answers, strict=True))
    return replace(record, revision=collection.revision, whole=whole, regions=tuple(regions))


def _wanted(
    vectors: Vectors,
    model: CollectionModel | None,
    collection: StoredCollection,
    taxonomy: Taxonomy,
) -> tuple[str, ...]:
    """The descriptors that an image lacks for an answer: the first look's, or if in doubt all."""
    needed = model.first_look if model else collection.first_look
    if model and covers(vectors, needed) and not covers(vectors, model.descriptors):
        needed = model.descriptors if model.doubts(vectors, taxonomy) else needed
    return tuple(name for name in needed if name not in vectors)
