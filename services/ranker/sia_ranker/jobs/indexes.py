"""Keeps this host's likeness indexes in step with the database."""

import logging
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from sia_ranker.exploring.likeness import LikenessIndex
from sia_ranker.exploring.similar import cosines
from sia_ranker.space.distances import Array
from sia_ranker.space.features import most_telling
from sia_shared.domain.descriptors import DESCRIPTORS, NAMING, knows_names
from sia_shared.domain.records import identify
from sia_shared.domain.vectors import covers, unpack
from sia_shared.errors import Outage
from sia_shared.store.collections import StoredCollection
from sia_shared.store.store import Store

PAGE = 2000
PAUSE = 2.0
RESCORED = 120
"""The index rounds each feature to a byte, so the best are scored again from their vectors."""


def searched(collection: StoredCollection) -> list[str]:
    """The descriptors by which a collection's images are compared."""
    return most_telling(collection.compared)


def search(
    store: Store,
    collection: StoredCollection,
    names: Sequence[str],
    query: Array,
    limit: int,
    among: Sequence[int] | None = None,
) -> list[tuple[str, float]]:
    """The ids of the annotations most like the query by these descriptors, with their scores.

    The best come first. With `among`, only the vectors of those serial numbers count.
    """
    while _catch_up(store, collection, names):
        pass
    with _opened(store, collection, names) as index:
        asked = limit
        while True:
            found = index.search(query, asked, among)
            ids = store.annotations.described_at([serial for serial, _ in found])
            if gone := {serial for serial, _ in found} - ids.keys():
                index.void(gone)
            if len(ids) >= limit or len(found) < asked:
                break
            asked *= 2
    hits = {ids[serial]: score for serial, score in found if serial in ids}
    best = store.annotations.read([*hits][:RESCORED], vectors=True)
    exact = {id: v for id, r in best.items() if covers(v := unpack(r.whole.vectors), index.names)}
    hits |= zip(exact, cosines(index.names, query, [*exact.values()]), strict=True)
    return sorted(hits.items(), key=lambda hit: -hit[1])[:limit]


def follow(store: Store) -> None:
    """Index new vectors as they are stored, for ever, so that no search has to wait for that."""
    seen: dict[Path, object] = {}
    while True:
        try:
            every = store.collections.all(hidden=True)
            current = {_folder(store, c, names): (c, names) for c in every for names in _kept(c)}
            for folder in set(_root(store).glob("*/")) - current.keys():
                _remove(folder)
            for folder, (collection, names) in current.items():
                state = collection.serial, store.tallies.total(collection)
                if seen.get(folder) != state:
                    _shrink(store, collection, names, images=state[1])
                    while _catch_up(store, collection, names):
                        pass
                    seen[folder] = state
        except (Outage, OSError) as error:
            logging.getLogger("sia").debug("waiting: %s", error)
        except Exception:
            logging.getLogger("sia").exception("a likeness index could not be updated")
        time.sleep(PAUSE)


def _kept(collection: StoredCollection) -> list[list[str]]:
    """The descriptors of each of its indexes: one for searches by example, and one for words."""
    return [searched(collection), *[[NAMING]] * knows_names(collection.profile)]


def _catch_up(store: Store, collection: StoredCollection, names: Sequence[str]) -> bool:
    """Add a page of the vectors that the index lacks. True if there may be more."""
    with _opened(store, collection, names) as index:
        if page := store.annotations.vectors_after(collection, index.last, PAGE):
            index.add([(serial, unpack(packed)) for serial, packed in page])
    return len(page) == PAGE


def _shrink(store: Store, collection: StoredCollection, names: Sequence[str], images: int) -> None:
    """Start afresh if most rows are of deleted images, or the database has gone back in time."""
    with _opened(store, collection, names) as index:
        spent, last = len(index) > 2 * images, index.last
    if spent or last > store.collections.serial(collection):
        _remove(_folder(store, collection, names))


@contextmanager
def _opened(
    store: Store, collection: StoredCollection, names: Sequence[str]
) -> Iterator[LikenessIndex]:
    with _lock(folder := _folder(store, collection, names)):
        yield LikenessIndex(folder, names)


def _remove(folder: Path) -> None:
    with _lock(folder):
        shutil.rmtree(folder, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_name("lock"))


def _folder(store: Store, collection: StoredCollection, names: Sequence[str]) -> Path:
    recipes = [DESCRIPTORS[name].fingerprint for name in names]
    return _root(store) / f"{collection.id}-{identify(store.identity, recipes)}"


def _root(store: Store) -> Path:
    return store.settings.home.expanduser() / "likeness"
