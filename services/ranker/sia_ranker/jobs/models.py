"""Each collection's model in memory: its snapshot, amended by the feedback given since."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from sia_ranker.answering.model import Model, Outdated
from sia_ranker.index.examples import Example
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import covers, unpack
from sia_shared.errors import NotFound
from sia_shared.queue.job import Job
from sia_shared.store.store import Store

KEPT = 32


class Pending(Exception):
    """The model will be there in a moment."""


class Models:
    def __init__(self) -> None:
        self._current: dict[str, tuple[object, Model]] = {}

    def of(self, job: Job) -> Model | None:
        """The model at the collection's revision, or None if it has no examples."""
        collection, store = job.collection, job.store
        version, model = self._current.get(job.name, (None, None))
        if version == (collection.token, collection.revision):
            return model
        model = snapshot(store, collection.snapshot) if collection.snapshot else None
        if model is None and store.ledger.open_in(collection.fits):
            raise Pending
        if model is None and collection.snapshot:
            job.refit_soon()
            raise Pending
        model = model and _amended(model, job)
        # A fit that was published meanwhile has cleared the changes that were just read.
        latest = store.collections.get(job.name)
        if (latest.snapshot, latest.taxonomy) != (collection.snapshot, collection.taxonomy):
            raise Pending
        if model:
            self._current[job.name] = ((collection.token, collection.revision), model)
            if len(self._current) > KEPT:
                del self._current[next(iter(self._current))]
        return model


def snapshot(store: Store, blob: str) -> Model | None:
    """None if it is gone, or was made by another version."""
    try:
        return _load(store, blob)
    except (NotFound, Outdated):
        return None


def placed(
    job: Job, examples: Iterable[StoredExample], taxonomy: Taxonomy
) -> Iterator[tuple[StoredExample, Example]]:
    """With their vectors, the examples whose concept can be answered."""
    for stored, packed in job.store.examples.with_vectors(job.name, list(examples)):
        concept = stored.concept_in(taxonomy)
        if concept and not taxonomy.concepts[concept].retired:
            yield stored, Example(stored.id, concept, unpack(packed), stored.file, stored.negative)


@lru_cache(maxsize=4)
def _load(store: Store, blob: str) -> Model:
    with store.blobs.local(blob) as path:
        return Model.load(path)


def _amended(model: Model, job: Job) -> Model:
    if not (changed := job.store.examples.changed(job.name)):
        return model
    present = filter(None, (job.store.examples.get(job.collection, id) for id in changed))
    added = (example for _, example in placed(job, present, job.taxonomy))
    return model.amended([e for e in added if covers(e.vectors, PROFILES[model.profile])], changed)
