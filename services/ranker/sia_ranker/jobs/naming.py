"""Has a collection's names encoded, and finds the vectors of those that a fit used."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from sia_ranker.names.table import Names
from sia_ranker.names.wording import Wording, wordings
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.queue.step import Step
from sia_shared.store import progress
from sia_shared.store.collections import fits
from sia_shared.store.jobs import new_job
from sia_shared.store.store import Store
from sia_shared.wire import messages
from sia_shared.wire.api import Progress

AT_ONCE = 1000
"""A fit waits for so many names to be encoded. More get a job of their own, so many at a time."""


@dataclass(frozen=True)
class Wanted:
    """The wordings of a taxonomy, and those of their sentences that have yet to be encoded."""

    wordings: Sequence[Wording] = ()
    missing: Sequence[str] = ()

    @staticmethod
    def of(taxonomy: Taxonomy, store: Store) -> "Wanted":
        found = wordings(taxonomy)
        return Wanted(found, store.texts.missing([each.sentence for each in found]))

    def first(self, fit: messages.FitCollection, collection: str) -> messages.EncodeNames | None:
        """The encoding that this fit waits for, if any."""
        if not self.missing or (len(self.missing) > AT_ONCE and not fit.patient):
            return None
        total = len({each.sentence for each in self.wordings})
        reached = Progress(
            doing=_doing(collection),
            done=total - len(self.missing),
            total=total,
            unit="names",
            collection=collection,
        )
        return messages.EncodeNames(tuple(self.missing[:AT_ONCE]), reached, fit)

    @property
    def usable(self) -> list[Wording]:
        """Those that are encoded, once most are. Before that, a photo's own is likely missing."""
        missing = set(self.missing)
        ready = [each for each in self.wordings if each.sentence not in missing]
        return ready if len(ready) >= len(missing) else []


def encode_meanwhile(step: Step, wanted: Wanted, earlier: str | None) -> str | None:
    """The id of the job that encodes any missing names and fits again, opened if need be."""
    if not wanted.missing:
        progress.end(step.transaction, _doing(step.locked.name))
        return None
    jobs = step.store.jobs
    if earlier and jobs.is_open(earlier):
        return earlier
    patient, group = messages.FitCollection(patient=True), fits(step.locked.name)
    job = new_job("fit", patient, step.locked, lane="bulk", group=group)
    jobs.open(step.transaction, [job])
    return job.id


def names_of(store: Store, used: Sequence[Wording]) -> Names:
    return Names.of(used, store.texts.read([each.sentence for each in used]))


def fitted_names(step: Step) -> Names:
    """The names that the collection's last fit used."""
    document = step.store.collections.document(step.collection, "wordings") or b"[]"
    return names_of(step.store, msgspec.json.decode(document, type=list[Wording]))


def _doing(collection: str) -> str:
    return f"Encoding the names of {collection}"
