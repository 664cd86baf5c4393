"""Collections: their settings, and which taxonomy and snapshot are live."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import msgspec

from sia_shared.domain.descriptors import Profile
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import Conflict, NotFound
from sia_shared.store.blobs import BlobStore
from sia_shared.store.database import Database
from sia_shared.store.transaction import Transaction
from sia_shared.wire.api import CollectionSettings, Learned

NAME = r"^\w[\w. -]{0,63}$"
NAMES = "sia:collections"
DELETING = "being deleted"
BLOBS = ("vocabulary", "taxonomy", "snapshot", "learned")
"""The fields of a collection that refer to a blob."""


def key(name: str, *parts: str) -> str:
    return ":".join(("sia:c", name, *parts))


@dataclass(frozen=True, kw_only=True)
class CollectionState:
    name: str
    revision: int = 0
    profile: Profile = "fast"
    settings: CollectionSettings
    starter: bool = False
    vocabulary: str | None = None
    taxonomy: str | None = None
    snapshot: str | None = None
    learned: str | None = None
    token: str = ""
    """Tells it from an earlier collection of the same name, whose revisions it repeats."""
    redescribed: int = 0
    """How often a stored annotation's vectors have been replaced."""

    @property
    def fits(self) -> str:
        """The group of its open jobs that end in a fit."""
        return key(self.name, "fits")

    @property
    def uploads(self) -> str:
        """The group of its open jobs that describe an example."""
        return key(self.name, "uploads")


class Collections:
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database, self._blobs = database, blobs
        self.taxonomy_at = lru_cache(maxsize=16)(self._read_taxonomy)

    def names(self) -> list[str]:
        names = self._database.hgetall(NAMES)
        return sorted(name.decode() for name, state in names.items() if state == b"live")

    def find(self, name: str) -> CollectionState | None:
        pipeline = self._database.pipeline(transaction=False)
        state, fields = pipeline.hget(NAMES, name).hgetall(key(name)).execute()
        return _parse(name, fields) if state == b"live" else None

    def get(self, name: str) -> CollectionState:
        if found := self.find(name):
            return found
        known = ", ".join(self.names()) or "none"
        raise NotFound(f"there is no collection called {name!r}; there are: {known}")

    def taxonomy(self, collection: CollectionState) -> Taxonomy:
        if collection.taxonomy is None:
            raise Conflict(f"{collection.name} has learned nothing yet: add examples, then fit it")
        return self.taxonomy_at(collection.taxonomy)

    def learned(self, collection: CollectionState) -> Learned:
        data = b"".join(self._blobs.chunks(collection.learned)) if collection.learned else b"{}"
        return msgspec.json.decode(data, type=Learned)

    def create(
        self, transaction: Transaction, new: CollectionState, old: str | None = None
    ) -> None:
        self.move(transaction, new.name, old, "live")
        self.configure(transaction, new.name, new.settings)
        fields: dict[str, str | int] = {
            "profile": new.profile,
            "starter": int(new.starter),
            "revision": new.revision,
            "token": secrets.token_hex(8),
        }
        blobs = {name: blob for name in BLOBS if (blob := getattr(new, name))}
        transaction.swap_blobs([], blobs.values())
        transaction.do("HSET", key(new.name), *chain(*(fields | blobs).items()))

    def require(self, transaction: Transaction, name: str) -> None:
        """Apply nothing if the collection has been deleted meanwhile."""
        transaction.expect(NAMES, name, "live")

    def configure(self, transaction: Transaction, name: str, settings: CollectionSettings) -> None:
        transaction.do("HSET", key(name), "settings", msgspec.json.encode(settings))

    def publish(
        self, transaction: Transaction, old: CollectionState, **fields: str | int | None
    ) -> None:
        """Raise the revision and set these fields, unless someone else has published first."""
        self.require(transaction, old.name)
        for name in BLOBS:
            transaction.expect(key(old.name), name, getattr(old, name))
        for name, value in fields.items():
            if name in BLOBS:
                transaction.swap_blobs([getattr(old, name)], [str(value or "")])
            if value is None:
                transaction.do("HDEL", key(old.name), name)
            else:
                transaction.do("HSET", key(old.name), name, value)
        transaction.do("HINCRBY", key(old.name), "revision", 1)

    def standing(self, name: str) -> str | None:
        """`live`, or else why the name is taken though the collection is hidden."""
        found = self._database.hget(NAMES, name)
        return found.decode() if found else None

    def move(self, transaction: Transaction, name: str, old: str | None, new: str) -> None:
        transaction.expect(NAMES, name, old)
        transaction.do("HSET", NAMES, name, new)

    def forget(self, transaction: Transaction, name: str) -> None:
        """Remove what is left of a collection once its annotations and examples are gone."""
        transaction.expect(NAMES, name, DELETING)
        blobs = self._database.hmget(key(name), BLOBS)
        transaction.swap_blobs([blob.decode() for blob in blobs if blob], [])
        transaction.do("DEL", key(name), key(name, "changes"), key(name, "withdrawn"))
        transaction.do("HDEL", NAMES, name)

    def _read_taxonomy(self, blob: str) -> Taxonomy:
        return msgspec.json.decode(b"".join(self._blobs.chunks(blob)), type=Taxonomy)


def _parse(name: str, stored: Mapping[bytes, bytes]) -> CollectionState:
    fields: dict[str, Any] = {field.decode(): value.decode() for field, value in stored.items()}
    fields["settings"] = msgspec.json.decode(fields["settings"], type=CollectionSettings)
    return msgspec.convert({"name": name, **fields}, CollectionState, strict=False)
