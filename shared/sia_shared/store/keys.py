"""Named API keys. Only hashes are stored; a token is random, so a plain SHA-256 is enough."""

import hashlib
import secrets
from dataclasses import dataclass

import sqlalchemy as sa

from sia_shared.errors import Conflict, NotFound
from sia_shared.store.database import Database
from sia_shared.store.schema import keys
from sia_shared.wire.api import Key, Role

_NAMED = sa.select(keys).where(keys.c.name == sa.bindparam("name"))


@dataclass(frozen=True)
class Caller:
    """Whoever holds a key. A later key of the same name has another `owner`."""

    owner: str
    role: Role


class Keys:
    """Makes and checks keys. A token starts with its key's name, which is how the key is found."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, role: Role) -> Key:
        token, owner = f"{name}.{secrets.token_urlsafe(32)}", f"{name}#{secrets.token_hex(8)}"
        row = {"name": name, "owner": owner, "role": role, "digest": _digest(token)}
        try:
            with self._database.writing() as transaction:
                transaction.insert(keys, [row])
        except sa.exc.IntegrityError:
            raise Conflict(f"there is already a key called {name!r}") from None
        return Key(name=name, role=role, token=token)

    def all(self) -> list[Key]:
        rows = sorted(self._database.rows(sa.select(keys.c.name, keys.c.role)))
        return [Key(name=name, role=role) for name, role in rows]

    def revoke(self, name: str) -> None:
        with self._database.writing() as transaction:
            if not transaction.run(keys.delete().where(keys.c.name == name).returning(keys.c.name)):
                raise NotFound(f"there is no key called {name!r}")

    def verify(self, token: str) -> Caller | None:
        for key in self._database.rows(_NAMED, name=token.partition(".")[0]):
            if secrets.compare_digest(key.digest, _digest(token)):
                return Caller(key.owner, key.role)
        return None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
