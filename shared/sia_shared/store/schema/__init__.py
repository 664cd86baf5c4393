"""The tables. A change here needs a migration in `migrations/versions`.

There are no foreign keys, which would cost each upload several look-ups. In their place, whoever
writes a collection's rows first locks its row in `collections`.
"""

from sia_shared.store.schema.columns import metadata
from sia_shared.store.schema.of_annotations import (
    answers,
    days,
    images,
    links,
    regions,
    reviews,
    tallies,
    tally_labels,
    templates,
    vectors,
)
from sia_shared.store.schema.of_audits import audited, audits
from sia_shared.store.schema.of_collections import (
    changes,
    collections,
    documents,
    examples,
    history,
    withdrawn,
)
from sia_shared.store.schema.of_installation import (
    counters,
    deletions,
    facts,
    holds,
    keys,
    previews,
    texts,
)
from sia_shared.store.schema.of_jobs import jobs, progress, requests

__all__ = [
    "answers",
    "audited",
    "audits",
    "changes",
    "collections",
    "counters",
    "days",
    "deletions",
    "documents",
    "examples",
    "facts",
    "history",
    "holds",
    "images",
    "jobs",
    "keys",
    "links",
    "metadata",
    "previews",
    "progress",
    "regions",
    "requests",
    "reviews",
    "tallies",
    "tally_labels",
    "templates",
    "texts",
    "vectors",
    "withdrawn",
]
