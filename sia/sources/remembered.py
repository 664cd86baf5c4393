"""What this machine has found out about objects, so that it need not download them again.

A fact holds for one version of one object. The file is in `SIA_CACHE`, and can be deleted at any
time. If it cannot be used, objects are simply read again.
"""

import hashlib
import sqlite3
import threading
from contextlib import suppress
from functools import lru_cache

from sia.sources.bucket import Bucket, Version
from sia.sources.places import S3Path
from sia_shared import settings

_lock = threading.Lock()


def recall(path: S3Path, fact: str) -> bytes | None:
    query = "SELECT value FROM facts WHERE subject = ? AND version = ?"
    values = _subject(path, fact), _spelt(path.version())
    with suppress(sqlite3.Error, OSError), _lock:
        for (value,) in _database(path.bucket).execute(query, values).fetchall():
            return bytes(value)
    return None


def remember(path: S3Path, version: Version, fact: str, value: bytes) -> None:
    row = _subject(path, fact), _spelt(version), value
    with suppress(sqlite3.Error, OSError), _lock:
        _database(path.bucket).execute("REPLACE INTO facts VALUES (?, ?, ?)", row)


def _subject(path: S3Path, fact: str) -> bytes:
    return hashlib.sha256(ascii((path.bucket.endpoint, path.url, fact)).encode()).digest()[:16]


def _spelt(version: Version) -> str:
    return f"{version.etag} {version.size} {version.modified}"


@lru_cache(16)
def _database(bucket: Bucket) -> sqlite3.Connection:
    """Opened for each bucket that a user names, since `SIA_CACHE` may have changed meanwhile."""
    (folder := settings.load().cache).mkdir(parents=True, exist_ok=True)
    file = folder / "objects.db"
    file.touch(mode=0o600)  # it holds photos' keywords and captions
    database = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    database.executescript(
        """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS facts (subject BLOB PRIMARY KEY, version TEXT, value BLOB)"""
    )
    return database
