"""Each collection's model in memory: its snapshot, amended by the feedback given since."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

from sia_ranker.answering.snapshot import Outdated
from sia_ranker.facets.model import CollectionModel
from sia_ranker.index.examples import Example
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors, covers, unpack
from sia_shared.errors import Conflict, NotFound
from sia_shared.queue.step import Later, Step
from sia_shared.store.collections import fits
from sia_shared.store.editing import refit_soon
from sia_shared.store.store import Store
from sia_shared.wire.messages import Message

KEPT = 32
LONGEST_PAUSE = 5


class Pending(Exception):
    """The model will be there once a fit has ended."""


def later(message: Message, step: Step) -> Later:
    """Try a job again, less often the longer it has waited: encoding names can take an hour."""
    waited = step.store.database.now() - step.job.created
    return Later(message, min(0.2 + waited / 50, LONGEST_PAUSE))


@dataclass(frozen=True)
class _Kept:
    """A collection's model as it was `fitted`, with its names, and as it is at `revision`."""

    fitted: float
    unamended: CollectionModel
    revision: int
    current: CollectionModel


class Models:
    def __init__(self) -> None:
        self._kept: dict[int, _Kept] = {}

    def of(self, step: Step) -> CollectionModel | None:
        """The model at the collection's revision, or None if it has nothing to answer from."""
        collection, kept = step.collection, self._kept.get(step.collection.id)
        if kept and kept.revision == collection.revision:
            return kept.current
        fitted = kept.unamended if kept and kept.fitted == collection.fitted else _fitted(step)
        model = fitted and _amended(fitted, step)
        # A fit that was published meanwhile has cleared the changes.
        latest = step.store.collections.by_id(collection.id)
        if (latest.fitted, latest.taxonomy) != (collection.fitted, collection.taxonomy):
            raise Pending
        if fitted and model:
            self._kept[collection.id] = _Kept(collection.fitted, fitted, collection.revision, model)
            if len(self._kept) > KEPT:
                del self._kept[next(iter(self._kept))]
        return model


def snapshot(store: Store, blob: str) -> CollectionModel | None:
    """None if it is gone, or was made by another version."""
    try:
        return _load(store, blob)
    except (NotFound, Outdated):
        return None


def placed(
    step: Step, examples: Iterable[StoredExample], taxonomy: Taxonomy
) -> Iterator[tuple[StoredExample, Example]]:
    """With their vectors, the examples whose concept can be answered.

    The keywords of a photo share one copy of its vectors.
    """
    shared: dict[tuple[str, int], Vectors] = {}
    for stored, packed in step.store.examples.with_vectors(step.collection, list(examples)):
        concept = stored.concept_in(taxonomy)
        if concept and not taxonomy.concepts[concept].retired:
            photo, picture = (stored.image.key, stored.image.blob) if stored.image else ("", "")
            if (key := (photo, hash(packed))) not in shared:
                shared[key] = unpack(packed)
            boxed = bool(stored.image and stored.image.box)
            about = stored.file, stored.negative, photo or stored.id, picture, boxed
            yield stored, Example(stored.id, concept, shared[key], *about)


def _fitted(step: Step) -> CollectionModel | None:
    """The model of the last fit, with its names."""
    collection, store = step.collection, step.store
    model = snapshot(store, collection.snapshot) if collection.snapshot else None
    if model is None and store.jobs.open_in(fits(collection.name)):
        raise Pending
    if model is None and collection.snapshot:
        _replace_snapshot(step)
    return model and model.with_texts(store.texts.read)


def _replace_snapshot(step: Step) -> NoReturn:
    """Have a lost snapshot fitted again. If that has only just failed, the job fails with it."""
    store = step.store
    refit = store.jobs.failed_refit(step.collection)
    if refit and refit.problem and refit.created > step.job.created:
        raise Conflict(f"{refit.collection} cannot be fitted again: {refit.problem.detail}")
    refit_soon(store, step.transaction, step.locked)
    raise Pending


@lru_cache(maxsize=4)
def _load(store: Store, blob: str) -> CollectionModel:
    with store.blobs.local(blob) as path:
        return CollectionModel.load(path)


def _amended(model: CollectionModel, step: Step) -> CollectionModel:
    if not (changed := step.store.examples.changed(step.collection)):
        return model
    present = step.store.examples.read(step.collection, changed)
    added = (example for _, example in placed(step, present, step.taxonomy))
    described = [each for each in added if covers(each.vectors, model.descriptors)]
    return model.amended(described, changed, step.taxonomy)
