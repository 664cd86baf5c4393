"""The vectors of a collection's annotations in memory, brought up to date before each search."""

from dataclasses import dataclass, field

from sia_ranker.exploring.similar import Catalog
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.vectors import covers, unpack
from sia_shared.queue.job import Job

KEPT = 4
PAGE = 2000


@dataclass
class Loaded:
    version: object
    catalog: Catalog
    ids: set[str] = field(default_factory=set)


class Catalogs:
    def __init__(self) -> None:
        self._loaded: dict[str, Loaded] = {}

    def of(self, job: Job) -> Catalog:
        collection, store = job.collection, job.store
        loaded = self._loaded.pop(job.name, None)
        count = store.annotations.count(job.name)
        version = (collection.token, collection.profile, collection.redescribed)
        if loaded is None or loaded.version != version:
            loaded = Loaded(version, Catalog(collection.profile))
        # New annotations are usually the last ones, and nothing has been deleted.
        latest = store.search.ids(job.name, start=-max(count - len(loaded.ids), 0) - 100)
        new = [id for id in latest if id not in loaded.ids]
        if len(loaded.ids) + len(new) != count:
            every = store.search.ids(job.name)
            loaded.catalog.discard(loaded.ids.difference(every))
            loaded.ids.intersection_update(every)
            new = [id for id in every if id not in loaded.ids]
        for start in range(0, len(new), PAGE):
            for record in store.annotations.records(new[start : start + PAGE]):
                loaded.ids.add(record.id)
                if covers(vectors := unpack(record.whole.vectors), PROFILES[collection.profile]):
                    loaded.catalog.add(record.id, vectors)
        self._loaded[job.name] = loaded
        if len(self._loaded) > KEPT:
            del self._loaded[next(iter(self._loaded))]
        return loaded.catalog
