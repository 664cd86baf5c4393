"""What was learned from a facet's examples and names, and how it answers an image."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sia_ranker.answering.calibration import Calibration
from sia_ranker.answering.chances import Outsiders
from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.answering.judge import Judge, Known, as_rival
from sia_ranker.index.examples import Example
from sia_ranker.index.index import Index
from sia_ranker.index.metric import Metric
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.space.features import features, plain
from sia_shared.domain.annotation import Rival
from sia_shared.domain.answer import Answer
from sia_shared.domain.descriptors import NAMING, Profile
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors

PROPOSED = 0.3
"""The probability from which a name is proposed for a group of images."""


@dataclass(frozen=True)
class FirstLook:
    """Answers by the cheaper descriptors. Its `match` stands if it has the `least_sureness`."""

    metric: Metric
    calibration: Calibration
    least_sureness: float


@dataclass(frozen=True)
class _Glance:
    """What the first look made of one image."""

    query: Vectors
    judge: Judge
    settled: Answer | None
    known: Known


@dataclass(frozen=True, eq=False)
class Model:
    """The model of a facet that takes one answer. `descriptors` are those that an example needs."""

    profile: Profile
    descriptors: tuple[str, ...]
    index: Index
    metric: Metric
    calibration: Calibration
    first: FirstLook | None
    names: Names = NO_NAMES

    def with_names(self, names: Names) -> Self:
        return replace(self, names=names)

    def amended(self, added: Sequence[Example], removed: Collection[str]) -> Self:
        """With feedback applied, short of a new fit. An added example replaces one of its id."""
        latest = {example.id: example for example in added}
        return replace(self, index=self.index.without({*removed, *latest}).plus([*latest.values()]))

    def doubts(self, query: Vectors, taxonomy: Taxonomy) -> bool:
        """Whether `answer` will need the second look's descriptors of this image."""
        return NAMING in self.index.prototypes and not self._settled(query, taxonomy)

    def answer(self, queries: Sequence[Vectors], taxonomy: Taxonomy) -> list[Answer]:
        """The first look's answer stands even for an image that has had a second.

        Images go one at a time, since a matrix product rounds differently with each batch size.
        """
        return [
            self._settled(query, taxonomy) or self.in_full(query, taxonomy) for query in queries
        ]

    def in_full(self, query: Vectors, taxonomy: Taxonomy) -> Answer:
        """The answer from every descriptor, whatever the first look would say."""
        judge = self._judge(taxonomy)
        glance = self._glanced(query, judge)
        return judge.answer(query, glance.known if glance else None)

    def name_for(self, images: Sequence[Vectors], taxonomy: Taxonomy) -> Rival | None:
        """The name without examples that fits a group of images, if one stands out."""
        outsiders, seen = self._judge(taxonomy).outsiders, [e for e in images if NAMING in e]
        if not (outsiders and seen):
            return None
        best = outsiders.likeliest(features(NAMING, plain(NAMING, seen)).mean(axis=0))
        return as_rival(*best) if best and best[1] >= PROPOSED else None

    def _settled(self, query: Vectors, taxonomy: Taxonomy) -> Answer | None:
        """The first look's answer, if that leaves no doubt."""
        first, judge = self.first, self._judge(taxonomy)
        # It cannot tell a concept that has only a name from the taught one nearest to it.
        if first is None or (judge.outsiders and judge.outsiders.untaught):
            return None
        if (glance := self._glanced(query, judge)) is None:
            look = Judge(judge.index, judge.hierarchy, first.metric, first.calibration)
            settled = look.sure_match(query, first.least_sureness, known := Known())
            self._last_glance[:] = [glance := _Glance(query, judge, settled, known)]
        return glance.settled

    def _glanced(self, query: Vectors, judge: Judge) -> _Glance | None:
        """An image is first asked whether it leaves doubt, and then for its answer."""
        return next((e for e in self._last_glance if e.query is query and e.judge is judge), None)

    def _judge(self, taxonomy: Taxonomy) -> Judge:
        """It knows no retired concept, and is kept for as long as the taxonomy stays the same."""
        if not self._latest or self._latest[0].hierarchy.taxonomy is not taxonomy:
            hierarchy = Hierarchy(taxonomy, self.index.concepts)
            index = self.index.without(labels=hierarchy.retired)
            named = self.names.concepts and NAMING in index.prototypes
            outsiders = Outsiders(self.names, index, hierarchy) if named else None
            self._latest[:] = [Judge(index, hierarchy, self.metric, self.calibration, outsiders)]
        return self._latest[0]

    @cached_property
    def _latest(self) -> list[Judge]:
        return []

    @cached_property
    def _last_glance(self) -> list[_Glance]:
        return []
