"""The blob store: bytes kept under their SHA-256, in a folder or an S3 bucket."""

import hashlib
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol
from urllib.parse import unquote, urlsplit

from sia_shared.errors import NotFound, Outage
from sia_shared.settings import DAY, MB, Settings

CHUNK = 1 << 20
RESERVE = 256 * MB
"""Left free on a folder's disk: Redis often shares it, and exits when it cannot write."""
WRITERS = 16
"""Blobs are written side by side, so that they share the wait for the disk or the bucket."""

_seeking = threading.Lock()


@dataclass(frozen=True)
class Content:
    """Bytes on their way into the store."""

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
        """Returns once all of them would survive a power cut."""

    def chunks(self, key: str) -> Iterator[bytes]: ...

    def local(self, key: str) -> AbstractContextManager[Path]:
        """The blob as a file on this machine."""

    def delete(self, key: str) -> None: ...


def open_blobs(settings: Settings) -> BlobStore:
    url = urlsplit(settings.store_url or "")
    if url.scheme not in ("", "file"):
        from sia_shared.store.bucket import Bucket

        return Bucket(url.geturl())
    if url.scheme == "file":
        return Folder(Path(unquote(url.path)))
    return Folder(Path(settings.store_url or settings.home / "blobs"))


@contextmanager
def reported(key: str, *failures: type[Exception]) -> Iterator[None]:
    failures += (OSError,)
    try:
        yield
    except FileNotFoundError:
        raise NotFound(f"the blob store no longer has {key}") from None
    except failures as error:
        raise Outage(f"the blob store cannot be used: {str(error).splitlines()[0]}") from error


class Folder:
    """Written here, not through obstore, whose local store does not sync to disk."""

    def __init__(self, root: Path) -> None:
        self._root, self._incoming = root, root / "incoming"
        self._writers = ThreadPoolExecutor(WRITERS)
        with reported(str(root)):
            self._incoming.mkdir(parents=True, exist_ok=True)
            for shard in range(256):
                (root / f"{shard:02x}").mkdir(exist_ok=True)
            _sync(root)
            for leftover in self._incoming.iterdir():
                with suppress(FileNotFoundError):
                    if leftover.stat().st_mtime < time.time() - DAY:
                        leftover.unlink()

    def put(self, contents: Sequence[Content]) -> None:
        try:
            if shutil.disk_usage(self._root).free < RESERVE + sum(each.size for each in contents):
                raise Outage("the blob store's disk is full")
            each: Any = self._writers.map if len(contents) > 1 else map
            list(each(_sync, {path.parent for path in each(self._write, contents)}))
        except OSError as error:
            raise Outage(f"the blob store cannot be written: {error.strerror}") from error

    def chunks(self, key: str) -> Iterator[bytes]:
        with reported(key), self._path(key).open("rb", buffering=0) as file:
            yield from iter(lambda: file.read(CHUNK), b"")

    @contextmanager
    def local(self, key: str) -> Iterator[Path]:
        path = self._path(key)
        with reported(key):
            path.stat()
        yield path

    def delete(self, key: str) -> None:
        with reported(key):
            self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self._root / f"{key[:2]}/{key}"

    def _write(self, content: Content) -> Path:
        path = self._path(content.key)
        if not path.exists():
            descriptor, name = tempfile.mkstemp(dir=self._incoming)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    file.writelines(content.chunks())
                    file.flush()
                    os.fsync(descriptor)
                Path(name).replace(path)
            except BaseException:
                Path(name).unlink()
                raise
        return path


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
