"""The tables of collections and their examples."""

from sqlalchemy import Boolean, Double, Index, Integer, LargeBinary, Table

from sia_shared.domain.records import StoredExample
from sia_shared.store.schema.columns import column, index, key, metadata, optional
from sia_shared.store.sql import Json, Number, Text
from sia_shared.wire.api import CollectionSettings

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
    index("examples_by_blob", "blob"),
)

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
