"""Compiles a parsed query to SQL."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sqlalchemy as sa

from sia_shared.query import terms
from sia_shared.query.terms import Query
from sia_shared.store.collections import StoredCollection
from sia_shared.store.schema import tallies, tally_labels, templates
from sia_shared.store.sql import among, fingerprint

Condition = sa.ColumnElement[bool]


def conjuncts(query: Query) -> Iterator[Query]:
    """The parts of a query that must all hold."""
    if isinstance(query, terms.AllOf):
        for part in query.parts:
            yield from conjuncts(part)
    else:
        yield query


def is_tallied(query: Query) -> bool:
    """Whether the query asks only about what tallies tell apart."""
    match query:
        case terms.AllOf(parts) | terms.AnyOf(parts):
            return all(map(is_tallied, parts))
        case terms.Not(part):
            return is_tallied(part)
    return isinstance(query, terms.Showing | terms.Having)


def is_indexed(query: Query) -> bool:
    """Whether an index of `images` leads to the query's matches in one collection."""
    return isinstance(query, terms.Taken | terms.Added | terms.Changed | terms.FileIs)


def on_tallies(query: Query) -> Condition:
    """The condition on `tallies`, for a query that `is_tallied`."""
    match query:
        case terms.Showing(concepts, verdict):
            label = tally_labels.c
            judged = label.verdict != "unknown"
            if verdict:
                judged = (label.verdict == verdict) & ~label.region
            carried = among(label.concept, concepts)
            return sa.exists().where(label.tally == tallies.c.id, carried, judged)
        case terms.Having(field, value):
            return tallies.c[field] == value
    return _combined(query, on_tallies)


def on_images(collection: StoredCollection, image: Any, query: Query) -> Condition:
    """The condition on `image`, which holds the columns of `images`."""
    if is_tallied(query):
        own = sa.select(tallies.c.id).filter_by(collection=collection.id)
        return (image.tally + 0).in_(own.where(on_tallies(query)))  # type: ignore[no-any-return]
    own = image.collection == collection.id
    match query:
        case terms.Taken(first, last):
            # The literal lets the database use the index, which leaves undated photos out.
            dated = image.taken > sa.literal_column("0")
            return sa.and_(own, dated, image.taken.between(first, last))
        case terms.Added(first, last):
            return sa.and_(own, image.created.between(first, last))
        case terms.Changed(first, last):
            return sa.and_(own, image.changed.between(first, last))
        case terms.Looked():
            return sa.and_(image.looked)
        case terms.FileIs(file):
            return sa.and_(image.file_key == fingerprint(collection.id, file), image.file == file)
        case terms.Written("file", text):
            return _matching(image.file_folded, text)
        case terms.Written(field, text):
            entry = (templates.c.image == image.number) & (templates.c.field == field)
            return ~image.plain & sa.exists().where(entry, _matching(templates.c.folded, text))  # type: ignore[no-any-return]
    return _combined(query, partial(on_images, collection, image))


def _combined(query: Query, condition: Callable[[Query], Condition]) -> Condition:
    """The parts' conditions joined, the deepest first, which spares SQLite's small parser stack."""
    match query:
        case terms.AllOf(parts):
            return sa.and_(sa.true(), *map(condition, sorted(parts, key=_depth, reverse=True)))
        case terms.AnyOf(parts):
            return sa.or_(sa.false(), *map(condition, sorted(parts, key=_depth, reverse=True)))
        case terms.Not(part):
            return ~condition(part)
    raise TypeError(query)


def _depth(query: Query) -> int:
    match query:
        case terms.AllOf(parts) | terms.AnyOf(parts):
            return 1 + max(map(_depth, parts), default=0)
        case terms.Not(part):
            return 1 + _depth(part)
    return 0


def _matching(column: sa.ColumnElement[str], text: str) -> Condition:
    """Any part of the column or, with `*` or `?`, all of it from the start or from any `/` on."""
    pattern = text.translate({ord(sign): f"!{sign}" for sign in "!%_"})
    if not {"*", "?"} & set(text):
        return column.like(f"%{pattern}%", escape="!")
    pattern = pattern.replace("*", "%").replace("?", "_")
    return column.like(pattern, escape="!") | column.like(f"%/{pattern}", escape="!")
