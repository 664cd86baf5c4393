"""The tables of collections and their examples."""

from sqlalchemy import Boolean, Double, Index, Integer, LargeBinary, Table

from sia_shared.domain.records import StoredExample
from sia_shared.store.schema.columns import column, index, key, metadata, optional
from sia_shared.store.sql import Json, Number, Text
from sia_shared.wire.api import CollectionSettings
from sia_shared.wire.history import ChangeReport
from sia_shared.wire.plans import Corrections

collections = Table(
    "collections",
    metadata,
    key("id", Integer),
    column("name", Text),
    column("state", Text),
    optional("importer", Text),
    column("revision", Number),
    column("profile", Text),
    column("settings", Json(CollectionSettings)),
    column("starter", Boolean),
    optional("taxonomy", Text),
    optional("snapshot", Text),
    column("fitted", Double),
    column("serial", Number),
    column("models", Json(tuple[str, ...])),
    Index("collections_by_name", "name", unique=True),
)

documents = Table(
    "documents",
    metadata,
    key("collection", Integer),
    key("kind", Text),
    column("data", LargeBinary),
)
"""A collection's vocabulary as it was uploaded, its taxonomy, and its fit's report and names."""

examples = Table(
    "examples",
    metadata,
    key("collection", Integer),
    key("id", Text),
    optional("blob", Text),
    column("example", Json(StoredExample)),
    column("vectors", LargeBinary),
    optional("photo", Text),
    column("state", Text),
    optional("until", Double),
    index("examples_by_blob", "blob"),
    index("examples_by_photo", "collection", "photo"),
    index("examples_lapsing", "until", where="until IS NOT NULL"),
)
"""`photo` is the image's key, unless a correction gave the example.

Beside the `live` examples, those `sent` for a change to come and those that a change has `removed`
are kept `until` a time.
"""

history = Table(
    "history",
    metadata,
    key("collection", Integer),
    key("revision", Number),
    column("made", Double),
    optional("back", Number),
    column("change", Json(ChangeReport)),
    column("corrections", Json(Corrections)),
    column("vocabulary", Number),
    column("state", LargeBinary),
)
"""The states that a collection can be rolled back to."""

withdrawn = Table("withdrawn", metadata, key("collection", Integer), key("example", Text))
"""The starter's examples that have been removed. The others are read from the package."""

changes = Table(
    "changes",
    metadata,
    key("collection", Integer),
    key("example", Text),
    column("revision", Number),
)
"""Examples added or removed since the collection's snapshot was fitted."""
