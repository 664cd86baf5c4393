"""Collections: their settings, their documents, and which taxonomy and snapshot are live."""

import hashlib
import threading
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import msgspec
import sqlalchemy as sa

from sia_shared.domain.descriptors import (
    DEFAULT_PROFILE,
    NAMING,
    PROFILES,
    SUBJECT,
    Profile,
    first_look,
)
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import Conflict, NotFound
from sia_shared.store import counters, schema
from sia_shared.store.database import Database, Transaction
from sia_shared.store.holds import start_using, stop_using
from sia_shared.store.schema import collections, documents
from sia_shared.wire.api import CollectionSettings, Learned

NAME = r"^\w[\w. -]{0,63}$"
SERIAL_BITS = 40
"""A collection's serial numbers start with its id, so that its rows lie together, in order."""
TAXONOMIES_KEPT = 16

Standing = Literal["live", "being made", "being imported", "being deleted"]
"""Users see only a live collection. One that is being made has had photos sent, but no change."""
Document = Literal["vocabulary", "taxonomy", "learned"]


@dataclass(frozen=True, kw_only=True)
class StoredCollection:
    id: int = 0
    """Never used again, so that nothing meant for it reaches a later collection of its name."""
    name: str
    state: Standing = "live"
    importer: str | None = None
    """The job that imported it."""
    revision: int = 0
    profile: Profile = DEFAULT_PROFILE
    settings: CollectionSettings = field(default_factory=CollectionSettings)
    starter: bool = False
    taxonomy: str | None = None
    """The SHA-256 of its taxonomy."""
    snapshot: str | None = None
    """The blob that holds its fitted model."""
    fitted: float = 0
    serial: int = 0
    """The last number given to one of its images, or to an image's new vectors."""
    models: tuple[str, ...] = ()
    """The descriptors of the operator's own models, in the versions that it was fitted with."""

    @property
    def descriptors(self) -> tuple[str, ...]:
        """What each of its examples is described with."""
        return (*PROFILES[self.profile], *self.models, *self.subject)

    @property
    def subject(self) -> tuple[str, ...]:
        """The subject's colour descriptors, if it has facets that may give them weight."""
        return tuple(SUBJECT) if self.settings.facets and not self.starter else ()

    @property
    def first_look(self) -> tuple[str, ...]:
        """What each upload is described with."""
        return (*first_look(self.profile), *self.models)

    @property
    def compared(self) -> tuple[str, ...]:
        """What its annotations are compared by, in a search by example and in discovery."""
        return tuple(name for name in (*PROFILES[self.profile], *self.models) if name != NAMING)

    @property
    def numbers(self) -> tuple[int, int]:
        """The lowest and the highest serial number that it can have."""
        return self.id << SERIAL_BITS, ((self.id + 1) << SERIAL_BITS) - 1


def fits(name: str) -> str:
    """The group of a collection's jobs that end in a fit. An import has only its name."""
    return f"fits {name}"


def uploads(id: int | None) -> str:
    """The group of a collection's jobs that describe an example."""
    return f"uploads {id}"


_ALL = sa.select(*(collections.c[each.name] for each in fields(StoredCollection)))
_NAMED = _ALL.where(collections.c.name == sa.bindparam("name"))
_NUMBERED = _ALL.where(collections.c.id == sa.bindparam("id"))
_LOCKED = _NUMBERED.with_for_update()
_UPDATE = collections.update().where(collections.c.id == sa.bindparam("collection"))
_TAKE = _UPDATE.values(serial=collections.c.serial + sa.bindparam("count")).returning(
    collections.c.serial
)


class Collections:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._taxonomies: dict[str, Taxonomy] = {}
        self._reading = threading.Lock()

    def all(self, *, hidden: bool = False) -> list[StoredCollection]:
        """By name. With `hidden`, also those that are not live."""
        every = sorted(self._read(_ALL), key=lambda each: each.name)
        return [each for each in every if hidden or each.state == "live"]

    def named(self, name: str) -> StoredCollection | None:
        """The collection that has taken this name, even if it is hidden."""
        return next(iter(self._read(_NAMED, name=name)), None)

    def find(self, name: str) -> StoredCollection | None:
        found = self.named(name)
        return found if found and found.state == "live" else None

    def get(self, name: str) -> StoredCollection:
        if found := self.find(name):
            return found
        known = ", ".join(each.name for each in self.all()) or "none"
        raise NotFound(f"there is no collection called {name!r}; there are: {known}")

    def by_id(self, id: int | None) -> StoredCollection:
        return _standing(self._read(_NUMBERED, id=id), "live")

    def lock(
        self, transaction: Transaction, id: int | None, state: Standing = "live"
    ) -> StoredCollection:
        """The collection as it is now. No one else writes its rows until the commit."""
        return _standing(
            [StoredCollection(**r._mapping) for r in transaction.run(_LOCKED, id=id)], state
        )

    def create(self, transaction: Transaction, new: StoredCollection) -> StoredCollection:
        """Make a collection, or return the one that has its name."""
        [id] = counters.take(transaction, "collections", 1)  # also lets one creator in at a time
        if existing := self.named(new.name):
            return existing
        new = replace(new, id=id, serial=id << SERIAL_BITS)
        transaction.insert(collections, [vars(new)])
        return new

    def update(self, transaction: Transaction, locked: StoredCollection, **changed: Any) -> None:
        if "snapshot" in changed:
            stop_using(transaction, [locked.snapshot])
            start_using(transaction, [changed["snapshot"]])
        transaction.run(_UPDATE, collection=locked.id, **changed)

    def revise(self, transaction: Transaction, locked: StoredCollection) -> int:
        """Raise the revision, and return it."""
        raised = _UPDATE.values(revision=collections.c.revision + 1)
        [[revision]] = transaction.run(
            raised.returning(collections.c.revision), collection=locked.id
        )
        return int(revision)

    def take_numbers(self, transaction: Transaction, locked: StoredCollection, count: int) -> range:
        [[last]] = transaction.run(_TAKE, collection=locked.id, count=count)
        return range(last - count + 1, last + 1)

    def serial(self, collection: StoredCollection) -> int:
        """The collection's last serial number at this moment, or 0 if it is gone."""
        return max((each.serial for each in self._read(_NUMBERED, id=collection.id)), default=0)

    def document(self, collection: StoredCollection, kind: Document) -> bytes | None:
        found = sa.select(documents.c.data).filter_by(collection=collection.id, kind=kind)
        data: bytes | None = self._database.value(found)
        return data

    def put_document(
        self, transaction: Transaction, locked: StoredCollection, kind: Document, data: bytes | None
    ) -> None:
        """Replace a document, or with None remove it."""
        transaction.run(documents.delete().filter_by(collection=locked.id, kind=kind))
        if data is None:
            return
        transaction.insert(documents, [{"collection": locked.id, "kind": kind, "data": data}])
        if kind == "taxonomy":
            self.update(transaction, locked, taxonomy=hashlib.sha256(data).hexdigest())

    def taxonomy(self, collection: StoredCollection) -> Taxonomy:
        """Its taxonomy, or a later one, which knows every concept that the earlier one did."""
        if collection.taxonomy is None:
            raise Conflict(f"{collection.name} has learned nothing yet: add examples, then fit it")
        with self._reading:
            taxonomy = self._taxonomies.get(collection.taxonomy)
        if taxonomy is None:
            if (data := self.document(collection, "taxonomy")) is None:
                raise NotFound(f"{collection.name} has been deleted")
            taxonomy = msgspec.json.decode(data, type=Taxonomy)
            with self._reading:
                self._taxonomies[collection.taxonomy] = taxonomy
                if len(self._taxonomies) > TAXONOMIES_KEPT:
                    del self._taxonomies[next(iter(self._taxonomies))]
        return taxonomy

    def learned(self, collection: StoredCollection) -> Learned:
        return msgspec.json.decode(self.document(collection, "learned") or b"{}", type=Learned)

    def remove(self, transaction: Transaction, locked: StoredCollection) -> None:
        """Remove what is left of a collection once its annotations and examples are gone."""
        stop_using(transaction, [locked.snapshot])
        for table in (documents, schema.audits, schema.changes, schema.days, schema.withdrawn):
            transaction.run(table.delete().filter_by(collection=locked.id))
        transaction.run(schema.history.delete().filter_by(collection=locked.id))
        transaction.run(collections.delete().filter_by(id=locked.id))

    def remove_if_unmade(self, transaction: Transaction, id: int, job: str = "") -> None:
        """Remove a collection that is being made, unless it has photos, or jobs besides this."""
        jobs = schema.jobs.c
        busy = sa.exists().where(jobs.ended.is_(None), jobs.collection_id == id, jobs.id != job)
        sent = sa.exists().where(schema.examples.c.collection == id)
        if any(locked.state == "being made" for locked in transaction.run(_LOCKED, id=id)):
            transaction.run(collections.delete().where(collections.c.id == id, ~busy, ~sent))

    def _read(self, statement: sa.Executable, **values: Any) -> list[StoredCollection]:
        rows = self._database.rows(statement, **values)
        return [StoredCollection(**row._mapping) for row in rows]


def _standing(found: list[StoredCollection], state: Standing) -> StoredCollection:
    """Jobs work on a collection that is being made as on a live one."""
    if not found or (found[0].state != state and (found[0].state, state) != ("being made", "live")):
        raise NotFound("the collection has been deleted")
    return found[0]
