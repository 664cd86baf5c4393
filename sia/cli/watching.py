"""`sia annotate --watch`: keeps a folder or a prefix annotated, through restarts and outages."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from sia import terminal
from sia.cli import options
from sia.client import Client
from sia.files import Outcome, Photo
from sia.outputs.journal import JOURNALS, Journal
from sia.sources.arrivals import Arrival, Arrivals
from sia.sources.places import Place, S3Path, is_folder
from sia.system.home import Home
from sia_shared import settings
from sia_shared.errors import BadInput, Unavailable
from sia_shared.formats import PER_IMAGE
from sia_shared.paging import pages

ROUND = 2000
"""So many photos, at most, are looked up again after an outage."""
PAUSE, RETRY_PAUSE, REMINDER_SECONDS = 0.25, 2, 600

Annotate = Callable[[Client, str, Iterable[Photo]], Iterator[Outcome]]
Write = Callable[[Client, str, Iterable[Outcome]], object]
"""Each takes a client and the collection's name."""


def run(
    paths: Sequence[Place],
    collection: str | None,
    format: str,
    output: Place | None,
    masks: Path | None,
    page: int,
    annotate: Annotate,
    write: Write,
) -> NoReturn:
    """Annotate what arrives, until a signal or a lasting fault ends it.

    `write` serves the formats that have a file an image.
    """
    folder, trouble = _folder_of(paths, masks), _Trouble()
    arrivals = Arrivals(folder, [masks] if masks else [], trouble)
    with _journal(format, output) as journal, _Connection() as connection:
        name = connection.client().collection(collection).name
        terminal.note(f"Watching {folder}. Ctrl-C stops it.")

        def work_through(batch: Sequence[Arrival], client: Client) -> None:
            outcomes = _outcomes(arrivals, batch, page, partial(annotate, client, name))
            if not journal:
                write(client, name, outcomes)
                return
            for outcome in outcomes:
                journal.append(outcome, client.lookup(name))

        while True:
            for batch in pages(arrivals.ready(), ROUND):
                connection.persist(partial(work_through, batch), trouble)
            time.sleep(PAUSE)


def _folder_of(paths: Sequence[Place], masks: Path | None) -> Place:
    """The folder to watch. An empty prefix will do, since it may fill."""
    folder = paths[0]
    if len(paths) > 1:
        raise BadInput("--watch takes one folder or prefix")
    if not is_folder(folder) and (isinstance(folder, Path) or folder.is_file()):
        raise BadInput(f"{folder} is not a folder")
    if masks and isinstance(folder, Path) and folder.resolve().is_relative_to(masks.resolve()):
        raise BadInput("masks would be taken for new photos; give --masks a folder of its own")
    return folder


@contextmanager
def _journal(format: str, output: Place | None) -> Iterator[Journal | None]:
    """Where outcomes are appended, or None for a format with a file an image."""
    if format == "mpeg7" and not output:
        raise BadInput("MPEG-7 is one document an image; name a folder with -o")
    if format in PER_IMAGE:
        yield None
        return
    if format not in JOURNALS:
        choices = ", ".join((*JOURNALS, *PER_IMAGE))
        raise BadInput(f"{format} cannot be added to; with --watch, choose from {choices}")
    if isinstance(output, S3Path):
        raise BadInput(
            f"an object cannot be added to; give -o a local file, or use {' or '.join(PER_IMAGE)}"
        )
    with JOURNALS[format](output) as journal:
        yield journal


def _outcomes(
    arrivals: Arrivals,
    batch: Sequence[Arrival],
    page: int,
    annotate: Callable[[Iterable[Photo]], Iterator[Outcome]],
) -> Iterator[Outcome]:
    """A photo's failure counts only once it has had the time to be completed."""
    flying: deque[Arrival] = deque()

    def photos() -> Iterator[Photo]:
        for arrival in batch:
            if photo := arrivals.take(arrival):
                flying.append(arrival)
                yield replace(photo, page=page)

    for outcome in annotate(photos()):
        arrival = flying.popleft()
        if outcome.annotation or not arrivals.put_off(arrival):
            yield replace(outcome, path=arrival.photo.path)


class _Connection(ExitStack):
    """A client that is made again after an outage, since `sia up` may be back on another port."""

    _client: Client | None = None
    _awaited: Home | None = None

    def client(self) -> Client:
        if not self._client:
            # A system started from here would keep the user's own from starting again.
            if self._awaited and not self._awaited.running():
                raise Unavailable("SIA has stopped; `sia up` starts it")
            self._client = self.enter_context(options.connect())
            current = settings.load()
            self._awaited = None if current.url or options.temporary() else Home(current.home)
        return self._client

    def persist(self, work: Callable[[Client], None], trouble: Callable[[str], None]) -> None:
        """Do the work again and again, until no outage cuts it short."""
        while True:
            try:
                return work(self.client())
            except Unavailable as error:
                trouble(str(error))
                self._client = None
                self.close()
            time.sleep(RETRY_PAUSE)


class _Trouble:
    """Says why nothing is happening: once, and then now and again."""

    def __init__(self) -> None:
        self._said: tuple[str, float] = "", 0

    def __call__(self, cause: str) -> None:
        before, when = self._said
        if cause != before or time.monotonic() > when + REMINDER_SECONDS:
            self._said = cause, time.monotonic()
            terminal.note(f"Waiting: {cause}")
