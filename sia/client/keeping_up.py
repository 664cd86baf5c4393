"""Stored answers follow a collection's revision by themselves. This watches and hurries them."""

from collections.abc import Callable

from sia.client.base import Base
from sia_shared.wire.counts import Freshness


class KeepingUp(Base):
    def freshness(self, collection: str | None = None) -> Freshness:
        """How many stored answers are behind the live revision."""
        return self._http.call(Freshness, "GET", self._in(collection, "freshness"))

    def catch_up(
        self, collection: str | None = None, report: Callable[[Freshness], object] | None = None
    ) -> int:
        """Wait until every stored answer is of the live revision, and return that revision.

        `report` is told every few seconds how far it has come.
        """
        path, headers = self._in(collection, "freshness"), {"Prefer": "wait=3"}
        while not (state := self._http.call(Freshness, "GET", path, headers=headers)).current:
            if report:
                report(state)
        return state.revision

    def refresh(self, collection: str | None = None) -> int:
        """Answer the annotations of older revisions again now, and say how many were left."""
        job = self._http.run("POST", self._in(collection, "refresh"))
        return int((job.result or {})["refreshed"])
