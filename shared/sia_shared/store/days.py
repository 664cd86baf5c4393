"""Counts of annotations by day, so that the total of a range of dates needs no pass over it."""

from collections import Counter

import sqlalchemy as sa

from sia_shared.query import terms
from sia_shared.settings import DAY
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import days

MICROSECONDS = DAY * 10**6

Changes = Counter[tuple[str, int]]

_ADD = sa.text(
    "INSERT INTO days (collection, kind, day, images) VALUES (:collection, :kind, :day, :change)"
    " ON CONFLICT (collection, kind, day) DO UPDATE SET images = days.images + excluded.images"
)


def of(taken: int, created: int) -> list[tuple[str, int]]:
    """The days that count an image with these columns. An undated one was taken on none."""
    return [("added", created // MICROSECONDS), *[("taken", taken)] * (taken > 0)]


def add(transaction: Transaction, locked: StoredCollection, changes: Changes) -> None:
    rows = [
        {"collection": locked.id, "kind": kind, "day": day, "change": change}
        for (kind, day), change in changes.items()
        if change
    ]
    transaction.run_each(_ADD, rows)


def total(database: Database, collection: StoredCollection, query: terms.Query) -> int | None:
    """How many annotations match, if the query is one range of whole days."""
    match query:
        case terms.Taken(first, last):
            kind = "taken"
        case terms.Added(first, last) if first % MICROSECONDS == (last + 1) % MICROSECONDS == 0:
            kind, first, last = "added", first // MICROSECONDS, last // MICROSECONDS
        case _:
            return None
    own = sa.select(sa.func.sum(days.c.images)).filter_by(collection=collection.id, kind=kind)
    return int(database.value(own.where(days.c.day.between(first, last))) or 0)
