"""Bytes on their way into the blob store, and what every blob store can do."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from sia_shared.errors import NotFound, Outage

CHUNK = 1 << 20
WRITERS = 16
"""Blobs are written side by side, so that they share the wait for the disk or the bucket."""

_seeking = threading.Lock()


@dataclass(frozen=True)
class Content:
    """Bytes to store, under their SHA-256 as `key`."""

    key: str
    size: int
    chunks: Callable[[], Iterable[bytes]]

    @staticmethod
    def of(data: bytes) -> "Content":
        return Content(hashlib.sha256(data).hexdigest(), len(data), lambda: [data])

    @staticmethod
    def in_file(file: Any) -> "Content":
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        return Content.within(file, 0, size, hashlib.file_digest(file, "sha256").hexdigest())

    @staticmethod
    def within(file: IO[bytes], start: int, size: int, key: str) -> "Content":
        def chunks() -> Iterator[bytes]:
            for done in range(0, size, CHUNK):
                with _seeking:  # the contents of one request share a file
                    file.seek(start + done)
                    chunk = file.read(min(size - done, CHUNK))
                yield chunk

        return Content(key, size, chunks)


class BlobStore(Protocol):
    """A missing blob raises NotFound; a store that cannot be used, Outage."""

    def put(self, contents: Sequence[Content]) -> None:
        """Write the contents. Returns once all of them would survive a power cut."""

    def chunks(self, key: str) -> Iterator[bytes]: ...

    def local(self, key: str) -> AbstractContextManager[Path]:
        """The blob as a file on this machine."""

    def delete(self, key: str) -> None: ...


@contextmanager
def reported(key: str, *failures: type[Exception]) -> Iterator[None]:
    """Turn a store's own errors into `NotFound` and `Outage`."""
    failures += (OSError,)
    try:
        yield
    except FileNotFoundError:
        raise NotFound(f"the blob store no longer has {key}") from None
    except failures as error:
        raise Outage(f"the blob store cannot be used: {str(error).splitlines()[0]}") from error
