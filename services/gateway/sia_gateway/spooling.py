"""Makes a download at full speed in a thread of its own, however slowly it is read.

An export reads from one database snapshot. Were that open for as long as a slow client took, it
would keep a connection from everyone else, and PostgreSQL would end it.
"""

import os
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from queue import SimpleQueue
from tempfile import TemporaryFile

from sia_shared.errors import Busy

AT_ONCE = 3
"""Downloads being made. Each has one of the gateway's few database connections."""
TURN_SECONDS = 30
BLOCK = 1 << 18

_turns = threading.Semaphore(AT_ONCE)


def spooled(chunks: Generator[bytes]) -> Iterator[bytes]:
    """The same bytes, and any error after them, by way of a temporary file."""
    written, abandoned = SimpleQueue[int | Exception | None](), threading.Event()

    def write(descriptor: int) -> None:
        try:
            with open(descriptor, "wb") as file, closing(chunks):
                for block in _blocks(chunks):
                    if abandoned.is_set():
                        return
                    file.write(block)
                    file.flush()
                    written.put(len(block))
            written.put(None)
        except Exception as error:
            written.put(error)
        finally:
            _turns.release()

    with TemporaryFile() as spool:
        if not _turns.acquire(timeout=TURN_SECONDS):
            raise Busy(f"{AT_ONCE} exports are being made already")
        threading.Thread(target=write, args=[os.dup(spool.fileno())], daemon=True).start()
        try:
            offset = 0
            while (size := written.get()) is not None:
                if isinstance(size, Exception):
                    raise size
                yield os.pread(spool.fileno(), size, offset)
                offset += size
        finally:
            abandoned.set()


def _blocks(chunks: Iterator[bytes]) -> Iterator[bytearray]:
    block = bytearray()
    for chunk in chunks:
        block += chunk
        if len(block) >= BLOCK:
            yield block
            block = bytearray()
    yield block
