"""The vectors of the texts that have been encoded. All collections share them."""

from collections.abc import Collection, Mapping

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from sia_shared import starter
from sia_shared.domain.descriptors import TEXT_RECIPE
from sia_shared.domain.vectors import TEXT_DTYPE
from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import texts
from sia_shared.store.sql import among, fingerprint

_KEYS = sa.select(texts.c.key).where(among(texts.c.key))
_READ = sa.select(texts).where(among(texts.c.key))
_SAVE = sa.text("INSERT INTO texts (key, vector) VALUES (:key, :vector) ON CONFLICT DO NOTHING")


class Texts:
    """A text is known by a hash, and is not stored itself. The starter's come from the package."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def missing(self, wanted: Collection[str]) -> list[str]:
        """Those that have yet to be encoded, each once, in the order given."""
        keys = {_key(text): text for text in wanted if text not in starter.texts()}
        stored = {key for [key] in self._database.rows(_KEYS, values=keys)}
        return [text for key, text in keys.items() if key not in stored]

    def read(self, wanted: Collection[str]) -> dict[str, NDArray[np.float16]]:
        """The vectors of those that have been encoded."""
        keys, packaged = {_key(text): text for text in wanted}, starter.texts()
        found = {text: packaged[text] for text in wanted if text in packaged}
        found |= {keys[key]: vector for key, vector in self._database.rows(_READ, values=keys)}
        return {text: np.frombuffer(vector, TEXT_DTYPE) for text, vector in found.items()}

    def save(self, transaction: Transaction, vectors: Mapping[str, NDArray[np.float16]]) -> None:
        """Keep vectors. A text that has one already keeps that, so that no answer changes."""
        rows = {_key(text): vector.astype(TEXT_DTYPE).tobytes() for text, vector in vectors.items()}
        # In one order everywhere, so that two transactions never wait for each other.
        transaction.run_each(_SAVE, [{"key": key, "vector": rows[key]} for key in sorted(rows)])


def _key(text: str) -> int:
    return fingerprint(TEXT_RECIPE, text)
