"""The vectors of a collection's annotations in memory, brought up to date before each search."""

from dataclasses import dataclass, field

from sia_ranker.similar import Catalog
from sia_shared.descriptors import PROFILES
from sia_shared.queue.job import Job
from sia_shared.vectors import covers, unpack

KEPT = 4
PAGE = 2000


@dataclass
class Shelf:
    version: object
    catalog: Catalog
    ids: set[str] = field(default_factory=set)


class Catalogs:
    def __init__(self) -> None:
        self._shelves: dict[str, Shelf] = {}

    def of(self, job: Job) -> Catalog:
        collection, store = job.collection, job.store
        shelf = self._shelves.pop(job.name, None)
        count = store.annotations.count(job.name)
        version = (collection.profile, collection.redescribed)
        if shelf is None or shelf.version != version:
            shelf = Shelf(version, Catalog(collection.profile))
        # New annotations are usually the last ones, and nothing has been deleted.
        latest = store.search.ids(job.name, start=-max(count - len(shelf.ids), 0) - 100)
        new = [id for id in latest if id not in shelf.ids]
        if len(shelf.ids) + len(new) != count:
            every = store.search.ids(job.name)
            if not shelf.ids.issubset(every):
                shelf = Shelf(version, Catalog(collection.profile))
            new = [id for id in every if id not in shelf.ids]
        for start in range(0, len(new), PAGE):
            for record in store.annotations.records(new[start : start + PAGE]):
                shelf.ids.add(record.id)
                if covers(vectors := unpack(record.whole.vectors), PROFILES[collection.profile]):
                    shelf.catalog.add(record.id, vectors)
        self._shelves[job.name] = shelf
        if len(self._shelves) > KEPT:
            del self._shelves[next(iter(self._shelves))]
        return shelf.catalog
