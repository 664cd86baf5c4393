"""What was learned from a facet's examples and names, and how it answers an image."""

from collections.abc import Collection, Mapping, Sequence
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
from sia_shared.paging import pages

PROPOSED = 0.3
"""The probability from which a name is proposed for a group of images."""
BATCH, BATCH_DISTANCES = 64, 2**16
"""The most images that are answered together, and the most distances from them to examples."""


@dataclass(frozen=True)
class FirstLook:
    """Answers by the cheaper descriptors. Its `match` stands if it has the `least_sureness`."""

    metric: Metric
    calibration: Calibration
    least_sureness: float


@dataclass(frozen=True)
class Glance:
    """The first look at a batch of images. `settled` has its answers that stand, by position."""

    judge: Judge
    queries: Sequence[Vectors]
    settled: dict[int, Answer]
    known: Known

    def doubts(self, at: int) -> bool:
        """Whether the image needs the second look's descriptors."""
        return NAMING in self.judge.index.prototypes and at not in self.settled

    def answers(self, asked: Mapping[int, bool]) -> list[Answer]:
        """`asked` has positions, each with whether to use every descriptor even if settled."""
        found = self.settled
        if again := [at for at, in_full in asked.items() if in_full or at not in found]:
            known = {key: each.take(again) for key, each in self.known.items()}
            answers = self.judge.answers([self.queries[at] for at in again], known)
            found = found | dict(zip(again, answers, strict=True))
        return [found[at] for at in asked]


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
        return self.glance([query], taxonomy).doubts(0)

    def answer(self, queries: Sequence[Vectors], taxonomy: Taxonomy) -> list[Answer]:
        """The first look's answer stands even for an image that has had a second."""
        return [
            answer
            for batch in pages(queries, self.batch)
            for glance in [self.glance(batch, taxonomy)]
            for answer in glance.answers(dict.fromkeys(range(len(batch)), False))
        ]

    @property
    def batch(self) -> int:
        """How many images to `glance` at together."""
        return min(BATCH, 1 + BATCH_DISTANCES // max(len(self.index.examples), 1))

    def glance(self, queries: Sequence[Vectors], taxonomy: Taxonomy) -> Glance:
        """Takes the first look, if there is one, at one image or more."""
        first, judge, known = self.first, self._judge(taxonomy), Known()
        # It cannot tell a concept that has only a name from the taught one nearest to it.
        if first is None or (judge.outsiders and judge.outsiders.untaught):
            return Glance(judge, queries, {}, known)
        look = Judge(judge.index, judge.hierarchy, first.metric, first.calibration)
        settled = look.sure_matches(queries, first.least_sureness, known)
        return Glance(judge, queries, settled, known)

    def name_for(self, images: Sequence[Vectors], taxonomy: Taxonomy) -> Rival | None:
        """The name without examples that fits a group of images, if one stands out."""
        outsiders, seen = self._judge(taxonomy).outsiders, [e for e in images if NAMING in e]
        if not (outsiders and seen):
            return None
        best = outsiders.likeliest(features(NAMING, plain(NAMING, seen)).mean(axis=0))
        return as_rival(*best) if best and best[1] >= PROPOSED else None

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
