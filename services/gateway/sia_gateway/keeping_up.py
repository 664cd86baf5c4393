"""Decides when a collection's stored answers are renewed in the background.

Each correction raises the revision. Only the head of the review queue follows every rise; the other
answers wait for a lull, so that a burst of corrections costs one pass over them.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

from sia_shared.store.collections import StoredCollection
from sia_shared.store.freshness import refresh_job, refreshes
from sia_shared.store.store import Store
from sia_shared.wire.messages import AnswerAgain, Message, RefreshAnswers

HEAD = 100
"""So many of the review queue's first photos are kept current."""
HEAD_ROUNDS = 3
"""New answers reorder the queue, so the head is renewed up to so many times a revision."""
SHORTEST_LULL, LONGEST_LULL = 2, 30
ANSWERS_A_SECOND = 1000
"""A lull is about as long as a pass would take, within those limits in seconds."""
LONGEST_RETRY = 3600


@dataclass
class _Watch:
    """What this gateway has done about one revision since it first saw it."""

    revision: int
    since: float
    rounds: int = 0
    passes: int = 0


class KeepingUp:
    """It remembers only timing. What is behind is in the database, so a restart loses nothing."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock = store, clock
        self._watches: dict[int, _Watch] = {}

    def tend(self) -> None:
        """Open a job for each collection in which one is due."""
        store, lagging = self._store, self._store.backlog.lagging()
        self._watches = {id: self._watches[id] for id in lagging if id in self._watches}
        for id in lagging:
            collection = store.collections.by_id(id)
            if not self._busy(collection) and (message := self._due(collection)):
                with store.writing() as transaction:
                    if not self._busy(locked := store.collections.lock(transaction, id)):
                        store.jobs.open(transaction, [refresh_job(message, locked, awaited=False)])

    def _busy(self, collection: StoredCollection) -> bool:
        groups = (refreshes(collection, awaited=awaited) for awaited in (False, True))
        return any(map(self._store.jobs.open_in, groups))

    def _due(self, collection: StoredCollection) -> Message | None:
        store, now, watch = self._store, self._clock(), self._watches.get(collection.id)
        if watch is None or watch.revision != collection.revision:
            watch = self._watches[collection.id] = _Watch(collection.revision, now)
        if watch.rounds < HEAD_ROUNDS:
            head = store.search.page(collection, order="review", limit=HEAD).ids
            behind = store.backlog.among(collection, head)
            watch.rounds = watch.rounds + 1 if behind else HEAD_ROUNDS
            if behind:
                return AnswerAgain(tuple(behind))
        seconds = store.tallies.total(collection) / ANSWERS_A_SECOND
        # A photo that cannot be answered stays behind, so further passes come ever more rarely.
        lull = min(max(seconds, SHORTEST_LULL), LONGEST_LULL) * 4**watch.passes
        if now - watch.since < min(lull, LONGEST_RETRY) or store.backlog.refitting(collection):
            return None
        watch.since, watch.passes = now, min(watch.passes + 1, 10)
        return RefreshAnswers(only_at=collection.revision)
