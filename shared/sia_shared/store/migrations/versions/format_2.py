"""Format 2: the first tables. Format 1 had none, and `sia_shared.upgrade` copies its data."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision, down_revision = "2", None

Number = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "answers",
        _key("image", Number),
        _key("part", sa.Integer),
        _column("packed", sa.LargeBinary),
    )
    op.create_table(
        "audited", _key("collection", sa.Integer), _key("photo", Number), _column("drawn", sa.Text)
    )
    op.create_table("audits", _key("collection", sa.Integer), _column("audit", sa.Text))
    op.create_table(
        "changes",
        _key("collection", sa.Integer),
        _key("example", sa.Text),
        _column("revision", Number),
    )
    op.create_table(
        "collections",
        _key("id", sa.Integer),
        _column("name", sa.Text),
        _column("state", sa.Text),
        sa.Column("importer", sa.Text),
        _column("revision", Number),
        _column("profile", sa.Text),
        _column("settings", sa.Text),
        _column("starter", sa.Boolean),
        sa.Column("taxonomy", sa.Text),
        sa.Column("snapshot", sa.Text),
        _column("fitted", sa.Double),
        _column("serial", Number),
        _column("models", sa.Text),
    )
    op.create_index("collections_by_name", "collections", ["name"], unique=True)
    op.create_table("counters", _key("name", sa.Text), _column("value", Number))
    op.create_table(
        "days",
        _key("collection", sa.Integer),
        _key("kind", sa.Text),
        _key("day", Number),
        _column("images", Number),
    )
    op.create_table("deletions", _key("blob", sa.Text), _column("until", sa.Double))
    op.create_table(
        "documents",
        _key("collection", sa.Integer),
        _key("kind", sa.Text),
        _column("data", sa.LargeBinary),
    )
    op.create_table(
        "examples",
        _key("collection", sa.Integer),
        _key("id", sa.Text),
        sa.Column("blob", sa.Text),
        _column("example", sa.Text),
        _column("vectors", sa.LargeBinary),
        sa.Column("photo", sa.Text),
        _column("state", sa.Text),
        sa.Column("until", sa.Double),
    )
    op.create_index("examples_by_blob", "examples", ["blob"])
    op.create_index("examples_by_photo", "examples", ["collection", "photo"])
    op.create_index("examples_lapsing", "examples", ["until"], **_where("until IS NOT NULL"))
    op.create_table("facts", _key("name", sa.Text), _column("value", sa.Text))
    op.create_table(
        "history",
        _key("collection", sa.Integer),
        _key("revision", Number),
        _column("made", sa.Double),
        sa.Column("back", Number),
        _column("change", sa.Text),
        _column("corrections", sa.Text),
        _column("vocabulary", Number),
        _column("state", sa.LargeBinary),
    )
    op.create_table(
        "holds", _key("blob", sa.Text), _key("holder", sa.Text), _column("until", sa.Double)
    )
    op.create_index("holds_by_holder", "holds", ["holder"])
    op.create_index("holds_lapsing", "holds", ["until"])
    op.create_table(
        "images",
        _key("number", Number),
        _column("collection", sa.Integer),
        _column("tally", Number),
        _column("taken", sa.Integer),
        _column("created", Number),
        _column("changed", Number),
        _column("photo", Number),
        _column("superseded", sa.Boolean),
        _column("folder", Number),
        sa.Column("review_order", sa.Double),
        _column("described", Number),
        _column("revision", Number),
        _column("version", sa.Integer),
        _column("split", sa.Boolean),
        _column("plain", sa.Boolean),
        _column("file_key", Number),
        _column("file_folded", sa.Text),
        _column("file", sa.Text),
        _column("id", sa.Text),
        _column("owner", sa.Text),
        _column("blob", sa.Text),
        _column("page", sa.Integer),
        sa.Column("box", sa.Text),
        sa.Column("original", sa.Text),
        sa.Column("mask", sa.Text),
        _column("metadata", sa.Text),
        _column("looked", sa.Boolean),
        sa.Column("teaches_as", sa.Text),
    )
    op.create_index("images_by_arrival", "images", ["collection", "created", "number", "tally"])
    op.create_index("images_by_blob", "images", ["blob"])
    op.create_index("images_by_change", "images", ["collection", "changed", "number"])
    op.create_index(
        "images_by_date",
        "images",
        ["collection", "taken", "number", "tally"],
        **_where("taken > 0"),
    )
    op.create_index("images_by_file", "images", ["file_key"])
    op.create_index("images_by_id", "images", ["id"], unique=True)
    op.create_index("images_by_mask", "images", ["mask"], **_where("mask IS NOT NULL"))
    op.create_index("images_by_photo", "images", ["collection", "superseded", "photo", "number"])
    op.create_index("images_by_revision", "images", ["collection", "revision", "number"])
    op.create_index(
        "images_by_tally", "images", ["tally", "folder", "taken", "number", "collection", "created"]
    )
    op.create_index("images_by_vectors", "images", ["described"])
    op.create_index("images_to_review", "images", ["collection", "review_order", "number"])
    op.create_table(
        "jobs",
        _key("id", sa.Text),
        _column("kind", sa.Text),
        sa.Column("collection", sa.Text),
        sa.Column("collection_id", sa.Integer),
        sa.Column("file", sa.Text),
        sa.Column("annotation", sa.Text),
        _column("owner", sa.Text),
        _column("lane", sa.Text),
        sa.Column("group", sa.Text),
        _column("keep", sa.Double),
        _column("created", sa.Double),
        _column("step", sa.Integer),
        _column("state", sa.Text),
        sa.Column("message", sa.LargeBinary),
        sa.Column("outcome", sa.LargeBinary),
        sa.Column("ended", sa.Double),
        sa.Column("feed", Number),
        sa.Column("expires", sa.Double),
    )
    op.create_index("jobs_expiring", "jobs", ["expires"], **_where("expires IS NOT NULL"))
    op.create_index("jobs_failed", "jobs", ["ended"], **_where("state = 'failed'"))
    op.create_index("jobs_feed", "jobs", ["feed"], **_where("feed IS NOT NULL"))
    op.create_index(
        "jobs_feed_by_owner",
        "jobs",
        ["owner", "feed"],
        **_where("feed IS NOT NULL AND owner <> ''"),
    )
    op.create_index("jobs_open", "jobs", ["id"], **_where("ended IS NULL"))
    op.create_index(
        "jobs_open_by_group",
        "jobs",
        ["group", "created"],
        **_where('ended IS NULL AND "group" IS NOT NULL'),
    )
    op.create_table(
        "keys",
        _key("name", sa.Text),
        _column("owner", sa.Text),
        _column("role", sa.Text),
        _column("digest", sa.Text),
    )
    op.create_table(
        "links",
        _key("image", Number),
        _key("place", sa.Integer),
        _column("concept_key", Number),
        _column("link", sa.Text),
    )
    op.create_index("links_by_concept", "links", ["concept_key"])
    op.create_table(
        "previews", _key("source", sa.Text), _key("name", sa.Text), _column("blob", sa.Text)
    )
    op.create_index("previews_by_blob", "previews", ["blob"])
    op.create_table(
        "progress",
        _key("doing", sa.Text),
        _column("progress", sa.Text),
        _column("until", sa.Double),
    )
    op.create_table(
        "regions",
        _key("image", Number),
        _key("part", sa.Integer),
        _column("box", sa.Text),
        _column("area", sa.Double),
        _column("drawn", sa.Boolean),
        sa.Column("mask", sa.Text),
    )
    op.create_index("regions_by_mask", "regions", ["mask"], **_where("mask IS NOT NULL"))
    op.create_table(
        "requests",
        _key("key", sa.Text),
        _column("digest", sa.Text),
        _column("jobs", sa.Text),
        _column("expires", sa.Double),
    )
    op.create_index("requests_expiring", "requests", ["expires"])
    op.create_table(
        "reviews",
        _key("image", Number),
        _key("part", sa.Integer),
        _key("place", sa.Integer),
        _column("concept", sa.Text),
        _column("said", sa.Text),
        _column("revision", Number),
    )
    op.create_table(
        "tallies",
        _key("id", Number),
        _column("collection", sa.Integer),
        _column("owner", sa.Text),
        _column("verdict", sa.Text),
        _column("source", sa.Text),
        _column("reviewed", sa.Boolean),
        sa.Column("unaided", sa.Text),
        _column("images", Number),
    )
    op.create_index("tallies_by_collection", "tallies", ["collection"])
    op.create_table(
        "tally_labels",
        _key("tally", Number),
        _key("place", sa.Integer),
        _column("concept", sa.Text),
        _column("verdict", sa.Text),
        _column("source", sa.Text),
        _column("region", sa.Boolean),
    )
    op.create_table(
        "templates",
        _key("image", Number),
        _key("place", sa.Integer),
        _column("field", sa.Text),
        _column("text", sa.Text),
        _column("folded", sa.Text),
    )
    op.create_table("texts", _key("key", Number), _column("vector", sa.LargeBinary))
    op.create_table(
        "vectors",
        _key("image", Number),
        _key("part", sa.Integer),
        _column("packed", sa.LargeBinary),
    )
    op.create_table("withdrawn", _key("collection", sa.Integer), _key("example", sa.Text))


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _column(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": sa.text(condition), "postgresql_where": sa.text(condition)}
