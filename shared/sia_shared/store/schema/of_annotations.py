"""The tables of annotations. `part` is 0 for the whole image, and counts its regions from 1."""

from sqlalchemy import Boolean, Double, Index, Integer, LargeBinary, Table

from sia_shared.domain.annotation import Box, Metadata
from sia_shared.domain.records import Original
from sia_shared.store.schema.columns import column, index, key, metadata, optional
from sia_shared.store.sql import Json, Number, Text

images = Table(
    "images",
    metadata,
    key("number", Number),
    column("collection", Integer),
    column("tally", Number),
    column("taken", Integer),
    column("created", Number),
    column("changed", Number),
    column("photo", Number),
    column("superseded", Boolean),
    column("folder", Number),
    optional("review_order", Double),
    column("described", Number),
    column("revision", Number),
    column("version", Integer),
    column("split", Boolean),
    column("plain", Boolean),
    column("file_key", Number),
    column("file_folded", Text),
    column("file", Text),
    column("id", Text),
    column("owner", Text),
    column("blob", Text),
    column("page", Integer),
    optional("box", Json(Box)),
    optional("original", Json(Original)),
    optional("mask", Text),
    column("metadata", Json(Metadata)),
    column("looked", Boolean),
    optional("teaches_as", Json(tuple[str, str, str])),
    Index("images_by_id", "id", unique=True),
    index("images_by_tally", "tally", "folder", "taken", "number", "collection", "created"),
    index("images_by_date", "collection", "taken", "number", "tally", where="taken > 0"),
    index("images_by_arrival", "collection", "created", "number", "tally"),
    index("images_by_change", "collection", "changed", "number"),
    index("images_by_revision", "collection", "revision", "number"),
    index("images_by_photo", "collection", "superseded", "photo", "number"),
    index("images_to_review", "collection", "review_order", "number"),
    index("images_by_vectors", "described"),
    index("images_by_file", "file_key"),
    index("images_by_blob", "blob"),
    index("images_by_mask", "mask", where="mask IS NOT NULL"),
)
"""A row an annotation: its image, and what searches ask of it.

`number` gives the order of arrival, and `described` that in which vectors were written. Both come
from the collection's `serial`. A `plain` image has no region, review or template.
One that is `looked` has the descriptor that can be compared with texts.
Copies have the same `photo`, and all but the newest are `superseded`. `folder` is a hash.
"""

regions = Table(
    "regions",
    metadata,
    key("image", Number),
    key("part", Integer),
    column("box", Json(Box)),
    column("area", Double),
    column("drawn", Boolean),
    optional("mask", Text),
    index("regions_by_mask", "mask", where="mask IS NOT NULL"),
)

vectors = Table(
    "vectors",
    metadata,
    key("image", Number),
    key("part", Integer),
    column("packed", LargeBinary),
)

answers = Table(
    "answers",
    metadata,
    key("image", Number),
    key("part", Integer),
    column("packed", LargeBinary),
)
"""What the machine says."""

reviews = Table(
    "reviews",
    metadata,
    key("image", Number),
    key("part", Integer),
    key("place", Integer),
    column("concept", Text),
    column("said", Text),
    column("revision", Number),
)
"""What people say: a row for each concept that they confirmed, agreed as broader, or rejected."""

templates = Table(
    "templates",
    metadata,
    key("image", Number),
    key("place", Integer),
    column("field", Text),
    column("text", Text),
    column("folded", Text),
)

links = Table(
    "links",
    metadata,
    key("image", Number),
    key("place", Integer),
    column("concept_key", Number),
    column("link", Text),
    index("links_by_concept", "concept_key"),
)
"""What confirmed and described annotations add to the concept space."""

tallies = Table(
    "tallies",
    metadata,
    key("id", Number),
    column("collection", Integer),
    column("owner", Text),
    column("verdict", Text),
    column("source", Text),
    column("reviewed", Boolean),
    optional("unaided", Json(tuple[tuple[str, str, str, bool], ...])),
    column("images", Number),
    index("tallies_by_collection", "collection"),
)
"""Annotations that agree in these columns and in their labels share a row, which counts them."""

tally_labels = Table(
    "tally_labels",
    metadata,
    key("tally", Number),
    key("place", Integer),
    column("concept", Text),
    column("verdict", Text),
    column("source", Text),
    column("region", Boolean),
)
"""An `unknown` label stands under its facet's root. `region` marks one that only regions have."""

days = Table(
    "days",
    metadata,
    key("collection", Integer),
    key("kind", Text),
    key("day", Number),
    column("images", Number),
)
"""How many annotations were `taken`, or `added`, on each day."""
