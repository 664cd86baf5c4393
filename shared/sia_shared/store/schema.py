"""The tables. A change here needs a migration in `migrations/versions`.

There are no foreign keys, which would cost each upload several look-ups. In their place, whoever
writes a collection's rows first locks its row in `collections`.
"""

from typing import Any

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, text

from sia_shared.domain.annotation import Box, Metadata
from sia_shared.domain.records import Original, StoredExample
from sia_shared.store.sql import Json, Number, Text
from sia_shared.wire.api import CollectionSettings, Progress

metadata = MetaData()


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _column(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _optional(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind)


def _index(name: str, *columns: str, where: str | None = None) -> Index:
    condition = text(where) if where else None
    return Index(name, *columns, sqlite_where=condition, postgresql_where=condition)


# The installation

facts = Table("facts", metadata, _key("name", Text), _column("value", Text))
"""The database's identity, and what has been done to it once and for all."""

counters = Table("counters", metadata, _key("name", Text), _column("value", Number))

keys = Table(
    "keys",
    metadata,
    _key("name", Text),
    _column("owner", Text),
    _column("role", Text),
    _column("digest", Text),
)

texts = Table("texts", metadata, _key("key", Number), _column("vector", LargeBinary))
"""The vector of each name that has been encoded, by a hash of the model's recipe and the text."""

# Jobs

jobs = Table(
    "jobs",
    metadata,
    _key("id", Text),
    _column("kind", Text),
    _optional("collection", Text),
    _optional("collection_id", Integer),
    _optional("file", Text),
    _optional("annotation", Text),
    _column("owner", Text),
    _column("lane", Text),
    _optional("group", Text),
    _column("keep", Double),
    _column("created", Double),
    _column("step", Integer),
    _column("state", Text),
    _optional("message", LargeBinary),
    _optional("outcome", LargeBinary),
    _optional("ended", Double),
    _optional("feed", Number),
    _optional("expires", Double),
    _index("jobs_open", "id", where="ended IS NULL"),
    _index("jobs_open_by_group", "group", "created", where='ended IS NULL AND "group" IS NOT NULL'),
    _index("jobs_feed", "feed", where="feed IS NOT NULL"),
    _index("jobs_feed_by_owner", "owner", "feed", where="feed IS NOT NULL AND owner <> ''"),
    _index("jobs_failed", "ended", where="state = 'failed'"),
    _index("jobs_expiring", "expires", where="expires IS NOT NULL"),
)

requests = Table(
    "requests",
    metadata,
    _key("key", Text),
    _column("digest", Text),
    _column("jobs", Json(list[str])),
    _column("expires", Double),
    _index("requests_expiring", "expires"),
)
"""Requests that came with an `Idempotency-Key`, and the jobs that each opened."""

progress = Table(
    "progress",
    metadata,
    _key("doing", Text),
    _column("progress", Json(Progress)),
    _column("until", Double),
)

# Blobs

holds = Table(
    "holds",
    metadata,
    _key("blob", Text),
    _key("holder", Text),
    _column("until", Double),
    _index("holds_by_holder", "holder"),
    _index("holds_lapsing", "until"),
)
"""Keeps a blob for a while. When a hold lapses, the blob goes unless something else uses it."""

deletions = Table("deletions", metadata, _key("blob", Text), _column("until", Double))
"""Blobs that are being deleted at this moment, and so must not be written."""

previews = Table(
    "previews",
    metadata,
    _key("source", Text),
    _key("name", Text),
    _column("blob", Text),
    _index("previews_by_blob", "blob"),
)

# Collections

collections = Table(
    "collections",
    metadata,
    _key("id", Integer),
    _column("name", Text),
    _column("state", Text),
    _optional("importer", Text),
    _column("revision", Number),
    _column("profile", Text),
    _column("settings", Json(CollectionSettings)),
    _column("starter", Boolean),
    _optional("taxonomy", Text),
    _optional("snapshot", Text),
    _column("fitted", Double),
    _column("serial", Number),
    _column("models", Json(tuple[str, ...])),
    Index("collections_by_name", "name", unique=True),
)

documents = Table(
    "documents",
    metadata,
    _key("collection", Integer),
    _key("kind", Text),
    _column("data", LargeBinary),
)
"""A collection's vocabulary as it was uploaded, its taxonomy, and its fit's report and names."""

examples = Table(
    "examples",
    metadata,
    _key("collection", Integer),
    _key("id", Text),
    _optional("blob", Text),
    _column("example", Json(StoredExample)),
    _column("vectors", LargeBinary),
    _index("examples_by_blob", "blob"),
)

withdrawn = Table("withdrawn", metadata, _key("collection", Integer), _key("example", Text))
"""The starter's examples that have been removed. The others are read from the package."""

changes = Table(
    "changes",
    metadata,
    _key("collection", Integer),
    _key("example", Text),
    _column("revision", Number),
)
"""Examples added or removed since the collection's snapshot was fitted."""

# Annotations. `part` is 0 for the whole image, and counts its regions from 1.

images = Table(
    "images",
    metadata,
    _key("number", Number),
    _column("collection", Integer),
    _column("tally", Number),
    _column("taken", Integer),
    _column("created", Number),
    _optional("review_order", Double),
    _column("described", Number),
    _column("revision", Number),
    _column("version", Integer),
    _column("split", Boolean),
    _column("plain", Boolean),
    _column("file_key", Number),
    _column("file_folded", Text),
    _column("file", Text),
    _column("id", Text),
    _column("owner", Text),
    _column("blob", Text),
    _column("page", Integer),
    _optional("box", Json(Box)),
    _optional("original", Json(Original)),
    _optional("mask", Text),
    _column("metadata", Json(Metadata)),
    _column("looked", Boolean),
    Index("images_by_id", "id", unique=True),
    _index("images_by_tally", "tally", "number", "collection", "taken", "created"),
    _index("images_by_date", "collection", "taken", "number", "tally", where="taken > 0"),
    _index("images_by_arrival", "collection", "created", "number", "tally"),
    _index("images_to_review", "collection", "review_order", "number"),
    _index("images_by_vectors", "described"),
    _index("images_by_file", "file_key"),
    _index("images_by_blob", "blob"),
    _index("images_by_mask", "mask", where="mask IS NOT NULL"),
)
"""A row an annotation: its image, and what searches ask of it.

`number` gives the order of arrival, and `described` that in which vectors were written. Both come
from the collection's `serial`. A `plain` image has no region, review or template.
One that is `looked` has the descriptor that can be compared with texts.
"""

regions = Table(
    "regions",
    metadata,
    _key("image", Number),
    _key("part", Integer),
    _column("box", Json(Box)),
    _column("area", Double),
    _column("drawn", Boolean),
    _optional("mask", Text),
    _index("regions_by_mask", "mask", where="mask IS NOT NULL"),
)

vectors = Table(
    "vectors",
    metadata,
    _key("image", Number),
    _key("part", Integer),
    _column("packed", LargeBinary),
)

answers = Table(
    "answers",
    metadata,
    _key("image", Number),
    _key("part", Integer),
    _column("packed", LargeBinary),
)
"""What the machine says."""

reviews = Table(
    "reviews",
    metadata,
    _key("image", Number),
    _key("part", Integer),
    _key("place", Integer),
    _column("concept", Text),
    _column("said", Text),
    _column("revision", Number),
)
"""What people say: a row for each concept that they confirmed, agreed as broader, or rejected."""

templates = Table(
    "templates",
    metadata,
    _key("image", Number),
    _key("place", Integer),
    _column("field", Text),
    _column("text", Text),
    _column("folded", Text),
)

links = Table(
    "links",
    metadata,
    _key("image", Number),
    _key("place", Integer),
    _column("concept_key", Number),
    _column("link", Text),
    _index("links_by_concept", "concept_key"),
)
"""What confirmed and described annotations add to the concept space."""

tallies = Table(
    "tallies",
    metadata,
    _key("id", Number),
    _column("collection", Integer),
    _column("owner", Text),
    _column("verdict", Text),
    _column("source", Text),
    _column("reviewed", Boolean),
    _column("images", Number),
    _index("tallies_by_collection", "collection"),
)
"""Annotations that agree in these columns and in their concepts share a row, which counts them."""

tally_concepts = Table(
    "tally_concepts",
    metadata,
    _key("tally", Number),
    _key("place", Integer),
    _column("concept", Text),
)

days = Table(
    "days",
    metadata,
    _key("collection", Integer),
    _key("kind", Text),
    _key("day", Number),
    _column("images", Number),
)
"""How many annotations were `taken`, or `added`, on each day."""
