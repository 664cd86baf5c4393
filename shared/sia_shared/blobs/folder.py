"""The blob store in a folder."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sia_shared.blobs.content import CHUNK, WRITERS, Content, reported
from sia_shared.errors import Outage
from sia_shared.settings import DAY, MB

RESERVE = 256 * MB
"""Left free on the folder's disk, which the database often shares."""


class FolderStore:
    """Keeps each blob as a file. It avoids obstore, whose local store does not sync to disk."""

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
