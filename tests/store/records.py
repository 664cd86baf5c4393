"""Made-up records of the animals' taxonomy, and collections that hold them."""

import itertools
from datetime import UTC, datetime

import msgspec
import numpy as np
from msgspec.structs import replace

from sia_shared.domain.labels import standings
from sia_shared.domain.records import UNANSWERED, Image, Part, Record, Review
from sia_shared.domain.vectors import pack
from sia_shared.store.collections import StoredCollection
from tests.shared.annotations import NS, TAXONOMY

numbers = itertools.count()
CREATED = round(datetime(2026, 3, 4, 5, 6, 7, tzinfo=UTC).timestamp() * 1e6)


def vectors(descriptor="vit", level=0):
    return pack({descriptor: np.full(768, level)})


def part(name, *, confirmed=False, priority=0.5, **fields):
    answer = replace(UNANSWERED, priority=priority)
    if name:
        verdict = "broader" if NS + name in TAXONOMY.children else "match"
        answer = replace(answer, verdict=verdict, concept=NS + name)
    return Part(vectors(), (answer,), Review((NS + name,)) if confirmed else Review(), **fields)


def region(name):
    return part(name, box=(10, 20, 30, 40), area=0.1)


def record(whole, file, *, owner="", **fields):
    fields = {"created": CREATED, "whole": whole} | fields
    number = next(numbers)
    return Record(f"id-{number}", "", file, owner, Image(f"blob {number}"), **fields)


def first(record):
    """How the whole image's first facet stands."""
    return standings(record.whole, TAXONOMY)[0]


def collection_of(store, records, taxonomy=TAXONOMY):
    """A new collection, and the records as they are in it."""
    with store.writing() as transaction:
        made = store.collections.create(transaction, StoredCollection(name=f"c{next(numbers)}"))
        store.collections.put_document(transaction, made, "taxonomy", msgspec.json.encode(taxonomy))
        made = store.collections.lock(transaction, made.id)
        records = [replace(each, collection=made.name) for each in records]
        store.annotations.save(transaction, made, records, {})
    return made, records
