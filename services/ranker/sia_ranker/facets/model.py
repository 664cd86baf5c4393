"""What was learned of a collection: a model for each facet, in one snapshot."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from sia_ranker.answering import snapshot
from sia_ranker.answering.facet import FacetModel
from sia_ranker.answering.model import BATCH, Glance, Model
from sia_ranker.answering.thresholds import Thresholds
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.names.wording import Wording
from sia_ranker.several.model import Tagger
from sia_ranker.space.distances import Array
from sia_shared.domain.answer import Answer
from sia_shared.domain.descriptors import DESCRIPTORS, SECOND_LOOK, Profile, is_known
from sia_shared.domain.records import UNANSWERED
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors, covers
from sia_shared.paging import pages
from sia_shared.wire.reports import FitReport

LAYOUT = 5
"""Raise it whenever a snapshot's fields, or their meaning, change."""


@dataclass(frozen=True)
class FittedFacet:
    """A facet's model and its report. `inputs` is a digest of all that it was fitted from.

    A snapshot keeps the `wordings` of its names, but not their vectors, which collections share.
    """

    inputs: str
    wordings: tuple[Wording, ...]
    report: FitReport
    one: Model | None = None
    several: Tagger | None = None

    @property
    def model(self) -> FacetModel:
        model = self.one or self.several
        assert model
        return model

    def holding(self, model: FacetModel) -> Self:
        if isinstance(model, Tagger):
            return replace(self, several=model)
        assert isinstance(model, Model)
        return replace(self, one=model)


@dataclass(frozen=True)
class _Unglanced:
    """Stands for the `Glance` of a facet that takes no first look, or has no model."""

    model: FacetModel | None
    queries: Sequence[Vectors]
    branch: Taxonomy

    def doubts(self, at: int) -> bool:
        return bool(self.model and self.model.doubts(self.queries[at], self.branch))

    def answers(self, asked: Collection[int]) -> list[Answer]:
        if self.model is None:
            return [UNANSWERED] * len(asked)
        return self.model.answer([self.queries[at] for at in asked], self.branch)


@dataclass(frozen=True)
class CollectionModel:
    """`descriptors` are those that an example needs. `facets` are by name.

    A facet that has neither examples nor names is not among them, and answers `unknown`.
    """

    profile: Profile
    descriptors: tuple[str, ...]
    facets: dict[str, FittedFacet]
    thresholds: dict[str, Thresholds] = field(default_factory=dict)
    """Those that an audit has added, by facet."""

    @cached_property
    def first_look(self) -> tuple[str, ...]:
        """The descriptors that every upload needs."""
        second = SECOND_LOOK.get(self.profile, ())
        return tuple(name for name in self.descriptors if name not in second)

    def of(self, facet: str) -> FacetModel | None:
        return self.facets[facet].model if facet in self.facets else None

    def reports(self, taxonomy: Taxonomy) -> dict[str, FitReport | None]:
        """By name, for every facet in order."""
        found = {name: each.report for name, each in self.facets.items()}
        return {facet.name: found.get(facet.name) for facet in taxonomy.facets}

    def doubts(self, query: Vectors, taxonomy: Taxonomy) -> bool:
        """Whether any facet will need a second look at this image."""
        return any(glance.doubts(0) for glance in self._glances([query], taxonomy))

    def answers(self, queries: Sequence[Vectors], taxonomy: Taxonomy) -> list[tuple[Answer, ...]]:
        """For each image, the answer of each facet.

        If one facet doubts, they all use the second look, which is then there for nothing more.
        """
        return list(self._answered(queries, taxonomy, needed=()).values())

    def attempts(
        self, queries: Sequence[Vectors], taxonomy: Taxonomy
    ) -> list[tuple[Answer, ...] | None]:
        """The `answers`, but None for an image that lacks the descriptors of a look it needs."""
        able = [at for at, query in enumerate(queries) if covers(query, self.first_look)]
        answered = self._answered([queries[at] for at in able], taxonomy, needed=self.descriptors)
        found = {able[at]: answers for at, answers in answered.items()}
        return [found.get(at) for at in range(len(queries))]

    def amended(
        self, added: Sequence[Example], removed: Collection[str], taxonomy: Taxonomy
    ) -> Self:
        """With feedback applied, short of a new fit. An added example replaces one of its id."""
        gone, dealt = {*removed, *(each.id for each in added)}, by_facet(added, taxonomy)
        return self._changed(lambda name, each: each.model.amended(dealt.get(name, []), gone))

    def tightened(self, facet: str, thresholds: Thresholds) -> Self:
        return replace(self, thresholds=self.thresholds | {facet: thresholds})

    def with_texts(self, read: Callable[[list[str]], Mapping[str, Array]]) -> Self:
        """With its names, which a loaded model lacks. `read` gives the vectors of sentences."""

        def named(_: str, facet: FittedFacet) -> FacetModel:
            texts = read([each.sentence for each in facet.wordings])
            return facet.model.with_names(Names.of(facet.wordings, texts))

        return self._changed(named)

    def save(self, path: Path) -> None:
        """Write to a new path: a model loaded from this one goes on reading it."""
        nameless = self._changed(lambda _, each: each.model.with_names(NO_NAMES))
        snapshot.write(path, _version(self.descriptors), nameless)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises `Outdated` if the layout or a descriptor has changed since it was saved."""
        return snapshot.read(path, _is_current, cls)

    def _answered(
        self, queries: Sequence[Vectors], taxonomy: Taxonomy, needed: Sequence[str]
    ) -> dict[int, tuple[Answer, ...]]:
        """By position. An image in doubt is left out unless it has the `needed` descriptors."""
        size = min((each.one.batch for each in self.facets.values() if each.one), default=BATCH)
        added, found = [self.thresholds.get(facet.name) for facet in taxonomy.facets], {}
        for number, batch in enumerate(pages(queries, size)):
            glances = self._glances(batch, taxonomy)
            asked = {
                at: doubted
                for at, query in enumerate(batch)
                for doubted in [any(glance.doubts(at) for glance in glances)]
                if not doubted or covers(query, needed)
            }
            for at, *answers in zip(asked, *(each.answers(asked) for each in glances), strict=True):
                pairs = zip(added, answers, strict=True)
                found[number * size + at] = tuple(t.applied(a) if t else a for t, a in pairs)
        return found

    def _glances(self, batch: Sequence[Vectors], taxonomy: Taxonomy) -> list[Glance | _Unglanced]:
        asked = [(self.of(facet.name), taxonomy.within(facet)) for facet in taxonomy.facets]
        return [
            model.glance(batch, own) if isinstance(model, Model) else _Unglanced(model, batch, own)
            for model, own in asked
        ]

    def _changed(self, change: Callable[[str, FittedFacet], FacetModel]) -> Self:
        facets = {name: each.holding(change(name, each)) for name, each in self.facets.items()}
        return replace(self, facets=facets)


def by_facet(examples: Iterable[Example], taxonomy: Taxonomy) -> dict[str, list[Example]]:
    """The examples of each facet, by its name. Those of no facet are left out."""
    dealt: dict[str, list[Example]] = {facet.name: [] for facet in taxonomy.facets}
    for example in examples:
        if facet := taxonomy.facet_of(example.concept):
            dealt[facet.name].append(example)
    return dealt


def _version(descriptors: Sequence[str]) -> str:
    return " ".join(["sia", str(LAYOUT), *(DESCRIPTORS[name].fingerprint for name in descriptors)])


def _is_current(version: str) -> bool:
    names = [fingerprint.partition("/")[0] for fingerprint in version.split()[2:]]
    return version == _version([name for name in names if is_known(name)])
