"""Sends any number of photos in batches, with a bounded window in flight, keeping their order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any, TypeVar

import msgspec

from sia.client.described import Described
from sia.client.transport import WAIT, Transport, failure
from sia.files import Photo, digest_of
from sia.sources.places import IN_MEMORY
from sia_shared.domain import signatures
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput, TooLarge, Unavailable
from sia_shared.wire.api import Found, Item, Job, Jobs, Lookup

T = TypeVar("T")

BATCH_FILES = 32
BATCH_BYTES = IN_MEMORY
"""Files up to this size are read into memory; a larger one travels alone, from disk."""
INTERACTIVE_FILES = 4


@dataclass(frozen=True)
class Sent:
    """What became of one photo. An annotation that was already stored has no job."""

    photo: Photo
    job: Job | None = None
    annotation: Annotation | None = None
    error: str | None = None


class _Parcel:
    """A photo on its way. It is read at most once, and only if it has to be."""

    def __init__(self, photo: Photo, stack: ExitStack) -> None:
        self.photo, self._stack = photo, stack

    @cached_property
    def file(self) -> IO[bytes]:
        file = self._stack.enter_context(self.photo.open())
        signatures.check(file)  # so that a PDF among the photos is never uploaded
        return file

    @cached_property
    def digest(self) -> str:
        return self.photo.known_digest() or digest_of(self.file)


Result = Job | Annotation | str
"""A photo's job, its stored annotation, or why it has neither."""


@dataclass(frozen=True)
class Sender:
    """With `resume`, photos that have been annotated before are not sent again.

    Nor are objects for which `described` has a job.
    """

    transport: Transport
    path: str
    params: Mapping[str, Any]
    window: int
    resume: bool = False
    described: Described | None = None

    def send(self, photos: Iterable[Photo]) -> Iterator[Sent]:
        first = list(islice(rest := iter(photos), INTERACTIVE_FILES + 1))
        lane = "bulk" if len(first) > INTERACTIVE_FILES else "interactive"
        flying: deque[Future[list[Sent]]] = deque()
        for batch in _batches(chain(first, rest), min(BATCH_FILES, self.window)):
            while len(flying) >= max(1, self.window // BATCH_FILES) or (
                flying and flying[0].done()
            ):
                yield from flying.popleft().result()
            flying.append(_in_background(self._batch, batch, {**self.params, "lane": lane}))
        while flying:
            yield from flying.popleft().result()

    def _batch(self, photos: Sequence[Photo], params: Mapping[str, Any]) -> list[Sent]:
        results: dict[_Parcel, Result] = {}
        with ExitStack() as stack:
            parcels = [_Parcel(photo, stack) for photo in photos]
            if self.described:
                earlier = zip(parcels, self.described.earlier(photos), strict=True)
                results |= {parcel: job for parcel, job in earlier if job}
            if self.resume:
                results |= _apart(parcels, self._lookup, params)
            results |= _apart(
                [each for each in parcels if each not in results], self._upload, params
            )
        jobs = self.transport.wait([each for each in results.values() if isinstance(each, Job)])
        ended = {job.id: job for job in jobs}
        sent = [_sent(parcel.photo, results[parcel], ended) for parcel in parcels]
        for each in sent:
            if self.described and each.job:
                self.described.note(each.photo, each.job)
        return sent

    def _lookup(self, parcels: list[_Parcel], params: Mapping[str, Any]) -> dict[_Parcel, Result]:
        """The results of those photos that need no upload."""
        digests, failed = _of_each(parcels, lambda parcel: parcel.digest)
        images = [Lookup(**vars(item_of(each.photo)), sha256=digests[each]) for each in digests]
        options = {"params": params, "json": images}
        path = f"{self.path}/lookup"
        found = self.transport.call(list[Found], "POST", path, **options) if images else []
        known = zip(digests, (each.annotation or each.job for each in found), strict=True)
        return failed | {parcel: result for parcel, result in known if result}

    def _upload(self, parcels: list[_Parcel], params: Mapping[str, Any]) -> dict[_Parcel, Result]:
        files, failed = _of_each(parcels, lambda parcel: parcel.file)
        items = msgspec.json.encode([item_of(parcel.photo) for parcel in files])
        parts = [("items", (None, items)), *(("files", ("-", file, "")) for file in files.values())]
        options = {"params": params, "headers": WAIT, "files": parts}
        jobs = self.transport.call(Jobs, "POST", self.path, **options).jobs if files else ()
        return failed | dict(zip(files, jobs, strict=True))


def _apart(
    parcels: list[_Parcel],
    request: Callable[[list[_Parcel], Mapping[str, Any]], dict[_Parcel, Result]],
    params: Mapping[str, Any],
) -> dict[_Parcel, Result]:
    """Make one request for all the photos. If one of them has it refused, find out which."""
    try:
        return request(parcels, params)
    except (BadInput, TooLarge) as error:
        if len(parcels) == 1:
            return {parcels[0]: str(error)}
        return dict(each for one in parcels for each in _apart([one], request, params).items())


def _of_each(
    parcels: list[_Parcel], read: Callable[[_Parcel], T]
) -> tuple[dict[_Parcel, T], dict[_Parcel, Result]]:
    """What `read` gives for each photo that can be read, and the cause for each other one."""
    values: dict[_Parcel, T] = {}
    failed: dict[_Parcel, Result] = {}
    for parcel in parcels:
        try:
            values[parcel] = read(parcel)
        except BadInput as error:
            failed[parcel] = str(error)
        except OSError as error:
            failed[parcel] = f"cannot be read: {error.strerror}"
    return values, failed


def _batches(photos: Iterable[Photo], most: int) -> Iterator[list[Photo]]:
    batch: list[Photo] = []
    total = 0
    for photo in photos:
        size = photo.size()
        if batch and (len(batch) == most or total + size > BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(photo)
        total += size
    if batch:
        yield batch


def item_of(photo: Photo) -> Item:
    return Item(
        file=photo.file, box=photo.box, page=photo.page, concept=photo.concept, others=photo.others
    )


def _sent(photo: Photo, result: Result, ended: Mapping[str, Job]) -> Sent:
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
