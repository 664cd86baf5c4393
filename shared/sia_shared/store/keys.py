"""Named API keys. Only hashes are stored; a token is random, so a plain SHA-256 is enough."""

import hashlib
import secrets

import msgspec

from sia_shared.errors import Conflict, NotFound
from sia_shared.store.database import Database
from sia_shared.wire.api import Key, Role

KEYS = "sia:keys"


class Keys:
    """A token starts with its key's name, which is how the key is found."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, role: Role) -> Key:
        token = f"{name}.{secrets.token_urlsafe(32)}"
        if not self._database.hsetnx(KEYS, name, msgspec.json.encode((role, _digest(token)))):
            raise Conflict(f"there is already a key called {name!r}")
        return Key(name=name, role=role, token=token)

    def all(self) -> list[Key]:
        stored = sorted(self._database.hgetall(KEYS).items())
        return [Key(name=name.decode(), role=_parse(data)[0]) for name, data in stored]

    def revoke(self, name: str) -> None:
        if not self._database.hdel(KEYS, name):
            raise NotFound(f"there is no key called {name!r}")

    def verify(self, token: str) -> Key | None:
        name = token.partition(".")[0]
        if data := self._database.hget(KEYS, name):
            role, digest = _parse(data)
            if secrets.compare_digest(digest, _digest(token)):
                return Key(name=name, role=role)
        return None


def _parse(data: bytes) -> tuple[Role, str]:
    return msgspec.json.decode(data, type=tuple[Role, str])


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
