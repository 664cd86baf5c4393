"""What was learned of a facet of several, and how it answers an image."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.answering.judge import as_rival
from sia_ranker.answering.model import PROPOSED
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.several.album import Album
from sia_ranker.several.evidence import Witnesses
from sia_ranker.several.judge import Judge, Rules
from sia_ranker.several.naming import Namer
from sia_ranker.several.taught import Taught
from sia_ranker.space.features import plain
from sia_shared.domain.annotation import Rival
from sia_shared.domain.answer import Answer
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors


@dataclass(frozen=True, eq=False)
class Tagger:
    """The model of a facet of several. It gives each concept whose probability is `least` or more.

    `taught` is as it was fitted: feedback changes the `album`, which it follows when it is used.
    """

    album: Album
    taught: Taught
    typical: dict[str, float]
    rules: Rules
    least: float
    names: Names = NO_NAMES

    def with_names(self, names: Names) -> Self:
        return replace(self, names=names)

    def amended(self, added: Sequence[Example], removed: Collection[str]) -> Self:
        """With feedback applied, short of a new fit. An added example replaces one of its id."""
        latest = {example.id: example for example in added}
        album = self.album.without({*removed, *latest}).plus([latest[id] for id in sorted(latest)])
        return self if album is self.album else replace(self, album=album)

    def doubts(self, query: Vectors, taxonomy: Taxonomy) -> bool:
        """Every image needs the second look: the first cannot be sure that it missed nothing."""
        return NAMING in self.album.descriptors

    def answer(self, queries: Sequence[Vectors], taxonomy: Taxonomy) -> list[Answer]:
        """Images go one at a time, since a matrix product rounds differently with each batch."""
        judge = self._judge(taxonomy)
        return [judge.answer(query, self.least) for query in queries]

    def chances(self, query: Vectors, taxonomy: Taxonomy) -> dict[str, float]:
        """The probability of each concept, the likeliest first. One that is left out has none."""
        judge = self._judge(taxonomy)
        return judge.chances(judge.witnesses.evidence(query))

    def name_for(self, images: Sequence[Vectors], taxonomy: Taxonomy) -> Rival | None:
        """The name without examples that fits a group of images, if one stands out."""
        witnesses, seen = self._judge(taxonomy).witnesses, [e for e in images if NAMING in e]
        if not (witnesses.namer and seen):
            return None
        middle = {n: plain(n, seen).mean(axis=0, dtype=np.float32) for n in self.album.descriptors}
        found = witnesses.evidence(middle)
        chances = np.where(found.labels < 0, expit(found.by_name), 0)
        if chances.max(initial=0) < PROPOSED:
            return None
        row = self.names.rows[found.concepts[chances.argmax()]]
        return as_rival(self.names.concepts[row], float(chances.max()))

    def _judge(self, taxonomy: Taxonomy) -> Judge:
        """It knows no retired concept, and is kept for as long as the taxonomy stays the same."""
        if not self._latest or self._latest[0].hierarchy.taxonomy is not taxonomy:
            hierarchy = Hierarchy(taxonomy, ())
            taught = self.taught.following(self.album, hierarchy)
            namer = Namer(self.names) if self.names.concepts else None
            witnesses = Witnesses(self.album, taught, self.typical, hierarchy, namer)
            self._latest[:] = [Judge(witnesses, self.rules)]
        return self._latest[0]

    @cached_property
    def _latest(self) -> list[Judge]:
        return []
