"""Corrects counts by the audit: how many photos truly belong to each group.

A group's estimate rests on the audited photos of its own folder, date and verdict, so nothing is
assumed of how errors carry over from one to another. Photos that were reviewed before the draw are
taken as they stand. All others go by the machine's own answer, even if a person has corrected it
since: otherwise an error that someone has mended would be allowed for a second time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sia_gateway.counting.grouping import Grouping, Shown, Values
from sia_shared.domain.intervals import Estimate, corrected_count
from sia_shared.domain.labels import standings
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Facet
from sia_shared.query import terms
from sia_shared.query.terms import UNREVIEWED, AllOf, Not, Query
from sia_shared.store.collections import StoredCollection
from sia_shared.store.conditions import conjuncts
from sia_shared.store.photos import Cell
from sia_shared.store.rows import folder_of, taken_on
from sia_shared.store.store import Store
from sia_shared.store.tallies import Tally


class _Check(NamedTuple):
    """An audited photo: the facets checked, and its groups by the machine and in truth."""

    facets: set[Facet]
    counted: set[Values]
    true: set[Values]


class Correction:
    """`audited` is the number of audited photos among those that the query is about."""

    def __init__(
        self, store: Store, collection: StoredCollection, query: Query, grouping: Grouping
    ) -> None:
        self._store, self._collection, self._grouping = store, collection, grouping
        parts = list(conjuncts(query))
        self._about = AllOf(tuple(part for part in parts if any(_asked(part))))
        self._scope = AllOf(tuple(part for part in parts if not any(_asked(part))))
        self._asked = {iri for iris in _asked(self._about) for iri in iris}
        self._asked_facets = set(map(grouping.taxonomy.facet_of, self._asked))
        self._checks: dict[Values, list[_Check]] = defaultdict(list)
        checked = store.audits.checked(collection, grouping.taxonomy)
        ids = store.photos.matching(collection, self._scope, checked) if checked else []
        self.audited = len(ids) if _is_of_concepts(self._about) else 0
        for record in store.annotations.read(ids[: self.audited]).values():
            self._note(record, checked[record.photo])

    def estimates(self, counts: Mapping[Values, int]) -> dict[Values, Estimate]:
        """For each group that has a count, and each that the audit shows to have been missed."""
        if not (self._asked or self._grouping.of_concepts):
            return {g: Estimate(estimate=n, low=n, high=n) for g, n in counts.items()}
        store, collection, grouping = self._store, self._collection, self._grouping
        drawn = round((store.audits.drawn_at(collection) or 0) * 1e6)
        earlier = AllOf((self._scope, Not(UNREVIEWED), terms.Changed(0, drawn)))
        exact = store.photos.cells(collection, earlier, **grouping.places)
        every = store.photos.cells(collection, self._scope, **grouping.places)
        tallies, others = store.tallies.read({cell.tally for cell in every | exact}), every - exact

        def count(cells: Mapping[Cell, int], *, unaided: bool = False) -> Counter[Values]:
            groups = {id: self._counted(tally, unaided) for id, tally in tallies.items()}
            return grouping.count(cells, groups)

        standing, unaided = count(exact), count(others, unaided=True)
        sizes = grouping.count(others, {id: self._strata(tally) for id, tally in tallies.items()})
        sure = count({c: n for c, n in others.items() if _is_confirmed(tallies[c.tally])})
        missed = (group for checks in self._checks.values() for e in checks for group in e.true)
        unaudited, found = store.audits.unaudited(collection, grouping.taxonomy), {}
        for group in {*counts, *missed}:
            concepts = {iri for at in grouping.of_concepts if (iri := group[at])}
            if not (concepts | self._asked) & unaudited:
                size = sizes[grouping.without_concepts(group)]
                figures = self._corrected(group, unaided[group], size)
                estimate, low, high = (standing[group] + max(f, sure[group]) for f in figures)
                found[group] = Estimate(estimate=estimate, low=low, high=high)
        return found

    def _corrected(self, group: Values, counted: int, size: int) -> list[float]:
        """The estimate and its bounds, where the machine put so many of `size` photos in it."""
        needed, tried, hits = self._facets(group), Counter[bool](), Counter[bool]()
        for check in self._checks[self._grouping.without_concepts(group)]:
            if needed <= check.facets:
                tried[group in check.counted] += 1
                hits[group in check.counted] += group in check.true
        among = ((hits[given], tried[given]) for given in (True, False))
        found = corrected_count(
            max(counted, tried[True]), max(size - counted, tried[False]), *among
        )
        return [found.estimate or 0, found.low or 0, found.high or 0]

    def _facets(self, group: Values) -> set[Facet]:
        """Those that a photo must have been checked in, to say whether it belongs to the group."""
        taxonomy = self._grouping.taxonomy
        facets = set(self._asked_facets)
        for column, value in zip(self._grouping.columns, group, strict=True):
            is_named = column.kind == "facet"
            facets.add(taxonomy.facet_named(value) if is_named and value else column.facet)
        return set(filter(None, facets)) or {taxonomy.facets[0]}

    def _note(self, record: Record, truth: Mapping[str, frozenset[str]]) -> None:
        grouping, taxonomy = self._grouping, self._grouping.taxonomy
        parts = [standings(part, taxonomy) for part in record.parts]
        tally = Tally.of(self._collection.id, record, parts, taxonomy)
        place = folder_of(record.file), taken_on(record)
        shows = {taxonomy.facet_named(name): iris for name, iris in truth.items()}
        true = self._groups(
            tally, [(f, iri) for f, iris in shows.items() for iri in iris or [None]]
        )
        counted, true, strata = (
            {grouping.placed(group, *place) for group in groups}
            for groups in (self._counted(tally, unaided=True), true, self._strata(tally))
        )
        for stratum in strata:
            self._checks[stratum].append(_Check(set(shows), counted, true))

    def _strata(self, tally: Tally) -> set[Values]:
        """A photo's groups, less their concepts. An audit does not alter these."""
        groups = self._grouping.by_labels(self._grouping.shown(tally.labels), tally.verdict)
        return set(map(self._grouping.without_concepts, groups))

    def _counted(self, tally: Tally, unaided: bool) -> set[Values]:
        shown = self._grouping.shown(tally.unaided if unaided and tally.unaided else tally.labels)
        return self._groups(tally, [(each.facet, each.concept) for each in shown])

    def _groups(self, tally: Tally, concepts: Iterable[tuple[Facet, str | None]]) -> set[Values]:
        """The groups that a photo would be in with these concepts, and the verdicts that it has."""
        verdicts = {(each.facet, each.verdict) for each in self._grouping.shown(tally.labels)}
        shown = [Shown(f, iri, verdict) for f, iri in concepts for g, verdict in verdicts if f == g]
        matches = _holds(self._about, {each.concept for each in shown})
        return self._grouping.by_labels(shown, tally.verdict) if matches else set()


def _is_confirmed(tally: Tally) -> bool:
    return tally.reviewed and all(label.verdict == "match" for label in tally.labels)


def _leaves(query: Query) -> Iterator[Query]:
    match query:
        case terms.AllOf(parts) | terms.AnyOf(parts):
            for part in parts:
                yield from _leaves(part)
        case terms.Not(part):
            yield from _leaves(part)
        case _:
            yield query


def _asked(query: Query) -> Iterator[frozenset[str]]:
    """The concepts of each term that asks what a photo shows."""
    return (e.concepts for e in _leaves(query) if isinstance(e, terms.Showing) and not e.verdict)


def _is_of_concepts(query: Query) -> bool:
    return len([*_asked(query)]) == len([*_leaves(query)])


def _holds(query: Query, concepts: set[str | None]) -> bool:
    """Whether a photo of these concepts matches a query that `_is_of_concepts`."""
    match query:
        case terms.AllOf(parts):
            return all(_holds(part, concepts) for part in parts)
        case terms.AnyOf(parts):
            return any(_holds(part, concepts) for part in parts)
        case terms.Not(part):
            return not _holds(part, concepts)
    return isinstance(query, terms.Showing) and not query.concepts.isdisjoint(concepts)
