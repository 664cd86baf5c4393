"""Groups a collection's unfamiliar uploads, as candidates for new concepts."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from sia_ranker.exploring.discover import discover, familiarity_of
from sia_ranker.facets.model import CollectionModel
from sia_ranker.jobs.models import Models, Pending, later
from sia_shared.domain.labels import standings
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Facet
from sia_shared.domain.vectors import Vectors, covers, unpack
from sia_shared.paging import pages
from sia_shared.queue.step import Done, Outcome, Step
from sia_shared.wire import messages
from sia_shared.wire.api import Discovery, Group

POOL, PAGE = 100_000, 2000
LARGEST_GROUP = 1000
TYPICAL = 5


def discover_groups(models: Models, message: messages.DiscoverConcepts, step: Step) -> Outcome:
    try:
        model = models.of(step)
    except Pending:
        return later(message, step)
    taxonomy = step.taxonomy
    facet = taxonomy.facet_named(message.facet) if message.facet else taxonomy.facets[0]
    names, branch = _telling(model, facet, step), taxonomy.within(facet)
    pool = list(_unconfirmed(step, facet, names))
    records, images = [each[0] for each in pool], [each[1] for each in pool]
    found = discover(images, [each[2] for each in pool], [_words(r) for r in records], names)
    namer, groups = model.of(facet.name) if model else None, []
    for number, group in enumerate(found, 1):
        members = [records[at] for at in group.members[:LARGEST_GROUP]]
        seen = [images[at] for at in group.members]
        groups.append(
            Group(
                id=f"{step.job.id}-{number}",
                annotations=tuple(record.id for record in members),
                typical=tuple(record.file for record in members[:TYPICAL]),
                size=len(group.members),
                cohesion=group.cohesion,
                proposal=namer.name_for(seen, branch) if namer else None,
                versions={record.id: record.version for record in members},
                parent=None if facet.root == taxonomy.root else facet.root,
            )
        )
    return Done(Discovery(groups=tuple(groups)))


def _telling(model: CollectionModel | None, facet: Facet, step: Step) -> Sequence[str]:
    """The descriptors to group by. Among facets, those that this one has learned to weigh most."""
    compared = step.collection.compared
    if not (model and len(step.taxonomy.facets) > 1 and facet.name in model.facets):
        return compared
    weights = {name: model.facets[facet.name].report.weights.get(name, 0) for name in compared}
    return [name for name in compared if 2 * weights[name] >= max(weights.values())]


def _unconfirmed(
    step: Step, facet: Facet, names: Sequence[str]
) -> Iterator[tuple[Record, Vectors, float]]:
    """The latest photos that no one has labelled in the facet, each once, with its familiarity."""
    store, taxonomy, seen = step.store, step.taxonomy, set()
    newest = store.search.pages(step.collection, order="newest", limit=PAGE)
    for ids in pages(list(islice(chain.from_iterable(newest), POOL))[::-1], PAGE):
        for record in store.annotations.read(ids, vectors=True).values():
            standing = standings(record.whole, taxonomy)[taxonomy.facets.index(facet)]
            if standing.review.accepted or record.image.key in seen:
                continue
            seen.add(record.image.key)
            if covers(vectors := unpack(record.whole.vectors), names):
                yield record, vectors, familiarity_of(standing)


def _words(record: Record) -> frozenset[str]:
    fields = vars(record.template).values() if record.template else ()
    return frozenset(word.casefold() for words in fields for word in words)
