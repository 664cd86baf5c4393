"""Remembers requests by their `Idempotency-Key`, so that a repeat opens no second job."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from sia_shared.errors import BadInput
from sia_shared.settings import Settings
from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import requests
from sia_shared.store.sql import among

_READ = sa.select(requests).where(requests.c.key == sa.bindparam("key"))
_RECORD = sa.text(
    "INSERT INTO requests (key, digest, jobs, expires) VALUES (:key, :digest, :jobs, :expires)"
    " ON CONFLICT DO NOTHING RETURNING key"
).bindparams(sa.bindparam("jobs", type_=requests.c.jobs.type))
_EXPIRED = sa.select(requests.c.key).where(requests.c.expires < sa.bindparam("now")).limit(2000)


@dataclass(frozen=True)
class Repeatable:
    """A caller's `Idempotency-Key`, and the digest of the request that came with it."""

    key: str
    digest: str


class Requests:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def earlier(self, request: Repeatable | None) -> list[str] | None:
        """The ids of the jobs that this request opened before, if it is a repeat."""
        for row in self._database.rows(_READ, key=request.key) if request else ():
            if request and row.digest != request.digest:
                raise BadInput("this Idempotency-Key was already used for a different request")
            return list(row.jobs)
        return None

    def record(
        self, transaction: Transaction, request: Repeatable | None, ids: Sequence[str]
    ) -> list[str] | None:
        """Note the jobs that a request opens. If a twin got there first, return the twin's."""
        expires = transaction.now + self._settings.job_seconds
        if request is None or transaction.run(_RECORD, **vars(request), jobs=ids, expires=expires):
            return None
        return self.earlier(request)

    def expire(self) -> bool:
        """Forget some of the requests that have been kept long enough. False if there were none."""
        if keys := [key for [key] in self._database.rows(_EXPIRED, now=self._database.now())]:
            with self._database.writing() as transaction:
                transaction.run(requests.delete().where(among(requests.c.key, keys)))
        return bool(keys)
