"""The tables of audits."""

from sqlalchemy import Integer, Table

from sia_shared.domain.audit import Drawn, StoredAudit
from sia_shared.store.schema.columns import column, key, metadata
from sia_shared.store.sql import Json, Number

audits = Table("audits", metadata, key("collection", Integer), column("audit", Json(StoredAudit)))
"""A collection's audit, less its photos."""

audited = Table(
    "audited",
    metadata,
    key("collection", Integer),
    key("photo", Number),
    column("drawn", Json(Drawn)),
)
"""The photos that an audit has drawn, by `images.photo`. A row goes with its photo's last copy."""
