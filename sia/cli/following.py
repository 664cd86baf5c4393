"""Tells the user of downloads and other long work that a command may be waiting for."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from sia import terminal
from sia_shared.errors import SiaError

if TYPE_CHECKING:
    from sia.client import Client
    from sia_shared.wire.api import Progress

PAUSE = 1.0
LONGEST_SILENCE = 60


class Notes:
    """Writes a line for each tenth of a piece of work, and at least one a minute."""

    def __init__(self) -> None:
        self._said: dict[str, tuple[int, float]] = {}

    def __call__(self, progress: "Progress") -> None:
        tenth, now = 10 * progress.done // max(progress.total, 1), time.monotonic()
        before, when = self._said.get(progress.doing, (None, now))
        if tenth != before or now > when + LONGEST_SILENCE:
            self._said[progress.doing] = tenth, now
            terminal.note(str(progress))


@contextmanager
def following(client: "Client", everything: bool) -> Iterator[None]:
    """Report the system's downloads, or `everything` that takes long, until the block ends."""
    ended, note = threading.Event(), Notes()

    def follow() -> None:
        # The command reports an outage itself. A closed client raises RuntimeError.
        with suppress(SiaError, RuntimeError):
            while not ended.wait(PAUSE):
                for progress in client.progress():
                    if (everything or not progress.collection) and not ended.is_set():
                        note(progress)

    threading.Thread(target=follow, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
