"""Has a collection's names encoded, and finds their vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sia_ranker.names.table import Names
from sia_ranker.names.wording import Wording, wordings
from sia_ranker.several.naming import wordings as keyword_wordings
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
    """The wordings of each facet, and those of their sentences that have yet to be encoded."""

    wordings: Mapping[str, Sequence[Wording]] = field(default_factory=dict)
    missing: Sequence[str] = ()

    @staticmethod
    def of(taxonomy: Taxonomy, store: Store) -> "Wanted":
        found = {
            facet.name: (keyword_wordings if facet.several else wordings)(taxonomy.within(facet))
            for facet in taxonomy.facets
        }
        sentences = [each.sentence for own in found.values() for each in own]
        return Wanted(found, store.texts.missing(sentences))

    def first(self, fit: messages.FitCollection, collection: str) -> messages.EncodeNames | None:
        """The encoding that this fit waits for, if any."""
        if not self.missing or (len(self.missing) > AT_ONCE and not fit.patient):
            return None
        total = len({each.sentence for own in self.wordings.values() for each in own})
        reached = Progress(
            doing=_doing(collection),
            done=total - len(self.missing),
            total=total,
            unit="names",
            collection=collection,
        )
        return messages.EncodeNames(tuple(self.missing[:AT_ONCE]), reached, fit)

    def names(self, store: Store) -> dict[str, Names]:
        """Each facet's encoded names, once most are. Until then a photo's own is likely missing."""
        missing, found = set(self.missing), {}
        for facet, own in self.wordings.items():
            ready = [each.sentence for each in own if each.sentence not in missing]
            found[facet] = Names.of(
                own, store.texts.read(ready if 2 * len(ready) >= len(own) else [])
            )
        return found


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


def _doing(collection: str) -> str:
    return f"Encoding the names of {collection}"
