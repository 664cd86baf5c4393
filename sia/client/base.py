"""What every part of the client stands on: the connection, and the choice of a collection."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import IO, Any, Self, TypeAlias, TypeVar

import msgspec

from sia.client.transport import Transport, route
from sia.files import Photo, Walk
from sia.sources.memory import Held, is_held, photo_of
from sia.sources.places import S3Path, place_of
from sia_shared import settings
from sia_shared.domain.annotation import Annotation, Box
from sia_shared.errors import BadInput, NotFound
from sia_shared.wire.api import Collection, Job

T = TypeVar("T")
PathLike = str | os.PathLike[str]
Given: TypeAlias = "PathLike | S3Path | Photo | Held"
Photos: TypeAlias = "Given | Iterable[Given | tuple[str, Held]]"
"""One or any number of: files, folders, `s3://` addresses, `Photo`s, bytes, binary files and PIL
images. The last three can be named, as `(file, image)`."""


class Base:
    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        window: int = 256,
        patience: float = 120,
        supervised: bool = False,
    ) -> None:
        """`window` photos are in flight at most; raise it to feed more than about ten extractors.

        An outage is ridden out for `patience` seconds, but a gateway that has never been reached is
        reported at once. So is a closed port if `supervised`: `sia up` keeps it open throughout.
        """
        self._settings = settings.load()
        if not (url := url or self._settings.url):
            raise BadInput("give the gateway's address, set SIA_URL, or use sia.local()")
        if api_key is None and self._settings.api_key:
            api_key = self._settings.api_key.get_secret_value()
        self.url, self._window = url, window
        self._http = Transport(url, api_key, patience, supervised)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def collections(self) -> list[Collection]:
        return self._http.call(list[Collection], "GET", route("collections"))

    def collection(self, name: str | None = None) -> Collection:
        return self._http.call(Collection, "GET", self._in(name))

    def _in(self, collection: str | None, *names: str) -> str:
        if not (collection := collection or self._settings.collection):
            known = [each.name for each in self.collections()]
            if len(known) != 1:
                choice = f"choose one of {', '.join(known)}" if known else "there is none yet"
                raise BadInput(f"which collection? With -c or SIA_COLLECTION, {choice}")
            [collection] = known
        return route("collections", collection, *names)


def photos_in(photos: Photos) -> Iterator[Photo]:
    """In order, and each only when it is needed. Paths in a row are taken together, to be named."""
    is_one = _is_place(photos) or is_held(photos) or not isinstance(photos, Iterable)
    given: Any = [photos] if is_one else photos
    for are_places, run in groupby(given, _is_place):
        yield from Walk(map(place_of, run)) if are_places else map(_photo, run)  # noqa: B031


def _is_place(given: object) -> bool:
    return isinstance(given, str | os.PathLike | S3Path)


def _photo(given: Any) -> Photo:
    match given:
        case Photo():
            return given
        case (str(file), held) if is_held(held):
            return photo_of(held, file)
        case _ if is_held(given):
            return photo_of(given)
    kind = type(given).__name__
    raise BadInput(f"a photo is a path, bytes, a binary file or a PIL image, and not {kind}")


def result_of(job: Job, kind: type[T]) -> T:
    return msgspec.convert(job.result, kind)


def annotation_of(job: Job) -> Annotation:
    if job.annotation is None:
        raise NotFound("the annotation has been deleted")
    return job.annotation


def opened(path: PathLike | bytes) -> IO[bytes]:
    """The content as a file that can be read again, as a retry needs, even if it is a pipe's."""
    if isinstance(path, bytes):
        return io.BytesIO(path)
    try:
        if not Path(path).is_fifo():
            return Path(path).open("rb")
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        with Path(path).open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
        copy.seek(0)
        return copy
    except OSError as error:
        raise BadInput(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def box_text(box: Box | None) -> str | None:
    return ",".join(map(str, box)) if box else None
