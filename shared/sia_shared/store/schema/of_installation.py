"""The tables of the installation as a whole, and of its blobs."""

from sqlalchemy import Double, LargeBinary, Table

from sia_shared.store.schema.columns import column, index, key, metadata
from sia_shared.store.sql import Number, Text

facts = Table("facts", metadata, key("name", Text), column("value", Text))
"""The database's identity, and what has been done to it once and for all."""

counters = Table("counters", metadata, key("name", Text), column("value", Number))

keys = Table(
    "keys",
    metadata,
    key("name", Text),
    column("owner", Text),
    column("role", Text),
    column("digest", Text),
)

texts = Table("texts", metadata, key("key", Number), column("vector", LargeBinary))
"""The vector of each name that has been encoded, by a hash of the model's recipe and the text."""


holds = Table(
    "holds",
    metadata,
    key("blob", Text),
    key("holder", Text),
    column("until", Double),
    index("holds_by_holder", "holder"),
    index("holds_lapsing", "until"),
)
"""Keeps a blob for a while. When a hold lapses, the blob goes unless something else uses it."""

deletions = Table("deletions", metadata, key("blob", Text), column("until", Double))
"""Blobs that are being deleted at this moment, and so must not be written."""

previews = Table(
    "previews",
    metadata,
    key("source", Text),
    key("name", Text),
    column("blob", Text),
    index("previews_by_blob", "blob"),
)
