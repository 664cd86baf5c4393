"""Counts a query's photos, and lays the groups out as rows."""

from sia_gateway.counting.estimates import Correction
from sia_gateway.counting.grouping import Grouping, Values
from sia_shared.domain.names import told_apart
from sia_shared.query import Query
from sia_shared.store.collections import StoredCollection
from sia_shared.store.store import Store
from sia_shared.wire.counts import Count, Counts


def counted(
    store: Store, collection: StoredCollection, query: Query, by: str, owner: str | None
) -> Counts:
    """Everyone's photos or one owner's. Call it inside a snapshot of the database."""
    taxonomy = store.collections.taxonomy(collection)
    grouping = Grouping.parse(by, taxonomy)
    cells = store.photos.cells(collection, query, owner, **grouping.places)
    tallies = store.tallies.read({cell.tally for cell in cells})
    groups = {
        id: grouping.by_labels(grouping.shown(t.labels), t.verdict) for id, t in tallies.items()
    }
    counts = grouping.count(cells, groups)
    counts.update({} if grouping.columns else {(): 0})
    # The audit is of everyone's uploads, so it is for those who may see them all.
    correction = Correction(store, collection, query, grouping) if owner is None else None
    estimates = correction.estimates(counts) if correction and correction.audited else {}
    counted = {group[at] for group in (*counts, *estimates) for at in grouping.of_concepts}
    in_use = {iri: e for iri, e in taxonomy.concepts.items() if not e.retired or iri in counted}
    names = told_apart(in_use) if counted else {}

    def row(group: Values) -> Count:
        concepts = {at: iri for at in grouping.of_concepts if (iri := group[at])}
        shown = (names[concepts[at]] if at in concepts else each for at, each in enumerate(group))
        own = (iri for at, iri in concepts.items() if grouping.columns[at].kind == "concept")
        figures = vars(estimates[group]) if group in estimates else {}
        rounded = {name: round(figure) for name, figure in figures.items()}
        return Count(group=tuple(shown), photos=counts[group], iri=next(own, None), **rounded)

    return Counts(
        revision=collection.revision,
        by=tuple(column.heading for column in grouping.columns),
        rows=tuple(sorted(map(row, {*counts, *estimates}), key=_alphabetically)),
        photos=cells.total(),
        audited=correction.audited if correction else 0,
        behind=store.backlog.freshness(collection, owner).behind,
    )


def _alphabetically(row: Count) -> list[tuple[bool, str, str]]:
    return [(value is None, (value or "").casefold(), value or "") for value in row.group]
