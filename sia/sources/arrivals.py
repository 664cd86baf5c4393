"""Finds the photos that are new or changed in a folder or a prefix, once they are complete.

It looks again and again, since network shares and buckets send no notice of changes.
"""

import os
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from sia.files import Photo, Walk
from sia.sources.memory import InMemory
from sia.sources.places import IN_MEMORY, Place, S3Path, is_folder, real
from sia_shared.domain import signatures
from sia_shared.errors import Unavailable

STILL_SECONDS = 2
"""How long a file must stay as it is before it is read."""
DOUBT_SECONDS = 30
"""How much longer, if it seems cut short. Its writer may be out of sight, on another machine."""
OLD_SECONDS = 600
"""A file that last changed so long ago need not be waited for, even if clocks differ."""
FOLDER_PAUSE, BUCKET_PAUSE, PAUSE_A_PHOTO = 1, 5, 0.001
"""Seconds between two walks: at least one of the first two, and more if there are many photos."""
ENDINGS = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82", "GIF": b"\0;"}


@dataclass(frozen=True)
class Arrival:
    """A photo in one state, which `stamp` stands for. If `doubted`, it has been put off once."""

    photo: Photo
    stamp: int
    doubted: bool = False


class Arrivals:
    """Photos under `ignored` never arrive. `trouble` is told why `folder` cannot be read."""

    def __init__(
        self,
        folder: Place,
        ignored: Sequence[Path],
        trouble: Callable[[str], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._folder, self._trouble, self._clock = folder, trouble, clock
        self._ignored = [path.resolve() for path in ignored]
        self._known: set[int] = set()
        self._waiting: dict[Arrival, float] = {}
        self._next_walk = clock()

    def ready(self) -> Iterator[Arrival]:
        """What has become complete since the last call. No state of a photo comes twice."""
        if self._clock() >= self._next_walk:
            yield from self._walk()
        now = self._clock()
        due = [arrival for arrival, when in self._waiting.items() if when <= now]
        being_written = _open_for_writing() if due else set()
        for arrival in due:
            del self._waiting[arrival]
            if (stamp := _stamp(arrival.photo)) != arrival.stamp:
                if stamp is not None and stamp not in self._known:
                    self._known.add(stamp)
                    self._wait(Arrival(arrival.photo, stamp), STILL_SECONDS)
            elif str(real(arrival.photo.path)) in being_written:
                self._wait(arrival, STILL_SECONDS)
            else:
                yield arrival

    def take(self, arrival: Arrival) -> Photo | None:
        """The photo to send, or None if it has changed again or seems cut short."""
        photo = arrival.photo
        if isinstance(photo.path, S3Path):  # an object appears only when it is complete
            return photo
        with suppress(OSError), photo.open() as file:  # else it is sent on, to fail with its cause
            if _lacks_its_ending(file) and self.put_off(arrival):
                return None
            if photo.size() <= IN_MEMORY:  # a copy, which no writer can change on the way
                file.seek(0)
                photo = InMemory(photo.path, photo.file, content=file.read())
        return photo if _stamp(photo) == arrival.stamp else None

    def put_off(self, arrival: Arrival) -> bool:
        """Give a photo that failed the time to be completed. False if it has had that time."""
        if not arrival.doubted:
            is_object = isinstance(arrival.photo.path, S3Path)
            self._wait(replace(arrival, doubted=True), 0 if is_object else DOUBT_SECONDS)
        return not arrival.doubted

    def _wait(self, arrival: Arrival, seconds: float) -> None:
        self._waiting[arrival] = self._clock() + seconds

    def _walk(self) -> Iterator[Arrival]:
        present, in_bucket = set(), isinstance(self._folder, S3Path)
        try:
            if is_folder(self._folder):
                for photo in Walk([self._folder]):
                    if (stamp := _stamp(photo)) is not None:
                        present.add(stamp)
                        yield from () if stamp in self._known else self._notice(photo, stamp)
                self._known = present | {arrival.stamp for arrival in self._waiting}
            elif not in_bucket:  # a prefix is gone whenever it is empty
                self._trouble(f"{self._folder} is gone")
        except Unavailable as error:
            self._trouble(str(error))
        pause = max(BUCKET_PAUSE if in_bucket else FOLDER_PAUSE, PAUSE_A_PHOTO * len(present))
        self._next_walk = self._clock() + pause

    def _notice(self, photo: Photo, stamp: int) -> Iterator[Arrival]:
        self._known.add(stamp)
        if isinstance(photo.path, S3Path):
            yield Arrival(photo, stamp)
        elif not any(map(Path(os.path.realpath(photo.path)).is_relative_to, self._ignored)):
            if _is_old(photo.path):
                yield Arrival(photo, stamp)
            else:
                self._wait(Arrival(photo, stamp), STILL_SECONDS)


def _stamp(photo: Photo) -> int | None:
    """A number that changes whenever the photo does. None if it is gone."""
    try:
        if isinstance(photo.path, S3Path):
            return hash((photo.file, photo.path.version()))
        found = photo.path.stat()
    except OSError:
        return None
    return hash((photo.file, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))


def _is_old(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_ctime < time.time() - OLD_SECONDS
    return False


def _lacks_its_ending(file: IO[bytes]) -> bool:
    ending = ENDINGS.get(signatures.kind_of(file.read(signatures.HEAD)) or "", b"")
    file.seek(-len(ending), os.SEEK_END)
    return file.read() != ending


def _open_for_writing() -> set[str]:
    """The files that this machine's processes are writing, as far as Linux lets us see."""
    files = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for link in (process / "fd").iterdir():
                with suppress(OSError):
                    if link.lstat().st_mode & stat.S_IWUSR:
                        files.add(str(link.readlink()))
    return files
