"""The tables of jobs."""

from sqlalchemy import Double, Integer, LargeBinary, Table

from sia_shared.store.schema.columns import column, index, key, metadata, optional
from sia_shared.store.sql import Json, Number, Text
from sia_shared.wire.api import Progress

jobs = Table(
    "jobs",
    metadata,
    key("id", Text),
    column("kind", Text),
    optional("collection", Text),
    optional("collection_id", Integer),
    optional("file", Text),
    optional("annotation", Text),
    column("owner", Text),
    column("lane", Text),
    optional("group", Text),
    column("keep", Double),
    column("created", Double),
    column("step", Integer),
    column("state", Text),
    optional("message", LargeBinary),
    optional("outcome", LargeBinary),
    optional("ended", Double),
    optional("feed", Number),
    optional("expires", Double),
    index("jobs_open", "id", where="ended IS NULL"),
    index("jobs_open_by_group", "group", "created", where='ended IS NULL AND "group" IS NOT NULL'),
    index("jobs_feed", "feed", where="feed IS NOT NULL"),
    index("jobs_feed_by_owner", "owner", "feed", where="feed IS NOT NULL AND owner <> ''"),
    index("jobs_failed", "ended", where="state = 'failed'"),
    index("jobs_expiring", "expires", where="expires IS NOT NULL"),
)

requests = Table(
    "requests",
    metadata,
    key("key", Text),
    column("digest", Text),
    column("jobs", Json(list[str])),
    column("expires", Double),
    index("requests_expiring", "expires"),
)
"""Requests that came with an `Idempotency-Key`, and the jobs that each opened."""

progress = Table(
    "progress",
    metadata,
    key("doing", Text),
    column("progress", Json(Progress)),
    column("until", Double),
)
