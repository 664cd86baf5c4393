"""Sends any number of photos in batches, with a bounded window in flight, keeping their order."""

import hashlib
import io
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

import msgspec

from sia.client.transport import WAIT, Transport, failure
from sia.files import Photo
from sia_shared.domain import signatures
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput, TooLarge, Unavailable
from sia_shared.wire.api import Found, Item, Job, Jobs, Lookup

BATCH_FILES = 32
BATCH_BYTES = 16_000_000
"""Files up to this size are read into memory; a larger one travels alone, from disk."""
INTERACTIVE_FILES = 4


@dataclass(frozen=True)
class Sent:
    """What became of one photo. An annotation that was already stored has no job."""

    photo: Photo
    job: Job | None = None
    annotation: Annotation | None = None
    error: str | None = None


@dataclass(frozen=True)
class Sender:
    """With `resume`, photos that have been annotated before are not sent again."""

    transport: Transport
    path: str
    params: Mapping[str, Any]
    window: int
    resume: bool = False

    def send(self, photos: Iterable[Photo]) -> Iterator[Sent]:
        first = list(islice(rest := iter(photos), INTERACTIVE_FILES + 1))
        lane = "bulk" if len(first) > INTERACTIVE_FILES else "interactive"
        flying: deque[Future[list[Sent]]] = deque()
        for batch in _batches(chain(first, rest), min(BATCH_FILES, self.window)):
            if len(flying) >= max(1, self.window // BATCH_FILES):
                yield from flying.popleft().result()
            flying.append(_in_background(self._batch, batch, {**self.params, "lane": lane}))
        while flying:
            yield from flying.popleft().result()

    def _batch(self, photos: Sequence[Photo], params: Mapping[str, Any]) -> list[Sent]:
        results: dict[int, Job | Annotation | str] = {}
        with ExitStack() as stack:
            files = {}
            for place, photo in enumerate(photos):
                try:
                    file = stack.enter_context(_open(photo))
                    signatures.check(file)  # so that a PDF among the photos is never uploaded
                    files[place] = (photo, file)
                except BadInput as error:
                    results[place] = str(error)
                except OSError as error:
                    results[place] = f"cannot be read: {error.strerror}"
            results |= zip(files, self._submit(list(files.values()), params), strict=True)
        jobs = self.transport.wait([each for each in results.values() if isinstance(each, Job)])
        ended = {job.id: job for job in jobs}
        return [_sent(photo, results[place], ended) for place, photo in enumerate(photos)]

    def _submit(
        self, files: list[tuple[Photo, IO[bytes]]], params: Mapping[str, Any]
    ) -> Sequence[Job | Annotation | str]:
        try:
            known = self._lookup(files, params)
            new = [file for file, found in zip(files, known, strict=True) if found is None]
            jobs = iter(self._upload(new, params))
            return [found or next(jobs) for found in known]
        except (BadInput, TooLarge) as error:
            # One file has had the whole request refused: find out which.
            if len(files) == 1:
                return [str(error)]
            return [result for file in files for result in self._submit([file], params)]

    def _lookup(
        self, files: list[tuple[Photo, IO[bytes]]], params: Mapping[str, Any]
    ) -> list[Job | Annotation | None]:
        if not self.resume or not files:
            return [None] * len(files)
        images = [Lookup(**vars(item_of(photo)), sha256=_digest(file)) for photo, file in files]
        path = f"{self.path}/lookup"
        found = self.transport.call(list[Found], "POST", path, params=params, json=images)
        return [each.annotation or each.job for each in found]

    def _upload(
        self, files: list[tuple[Photo, IO[bytes]]], params: Mapping[str, Any]
    ) -> Sequence[Job]:
        if not files:
            return []
        items = msgspec.json.encode([item_of(photo) for photo, _ in files])
        parts = [("items", (None, items)), *(("files", ("-", file, "")) for _, file in files)]
        options = {"params": params, "headers": WAIT, "files": parts}
        return self.transport.call(Jobs, "POST", self.path, **options).jobs


def _batches(photos: Iterable[Photo], most: int) -> Iterator[list[Photo]]:
    batch: list[Photo] = []
    total = 0
    for photo in photos:
        size = _size(photo)
        if batch and (len(batch) == most or total + size > BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(photo)
        total += size
    if batch:
        yield batch


def _size(photo: Photo) -> int:
    try:
        return photo.path.stat().st_size
    except OSError:
        return 0


def _open(photo: Photo) -> IO[bytes]:
    large = _size(photo) > BATCH_BYTES
    return photo.path.open("rb") if large else io.BytesIO(photo.path.read_bytes())


def _digest(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def item_of(photo: Photo) -> Item:
    return Item(file=photo.file, box=photo.box, page=photo.page, concept=photo.concept)


def _sent(photo: Photo, result: Job | Annotation | str, ended: Mapping[str, Job]) -> Sent:
    if isinstance(result, str):
        return Sent(photo, error=result)
    if isinstance(result, Annotation):
        return Sent(photo, annotation=result)
    job = ended[result.id]
    error = failure(job)
    if isinstance(error, Unavailable):
        raise error  # a missing model is no fault of this photo, and every other would fail too
    return Sent(photo, job, job.annotation, str(error) if error else None)


def _in_background(work: Callable[..., list[Sent]], *arguments: object) -> Future[list[Sent]]:
    """A daemon thread: an executor's would keep an interrupted program alive until they end."""
    future: Future[list[Sent]] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
