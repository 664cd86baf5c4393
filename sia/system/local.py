"""A client for the system of `SIA_HOME`, which is started if need be and shared while in use."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from sia.client import Client
from sia.system.home import Home, try_lock
from sia_shared import settings
from sia_shared.errors import Unavailable


@contextmanager
def local(home: str | Path | None = None) -> Iterator[Client]:
    """Leaving the block stops a system that was started this way, unless others still use it."""
    place = Home(Path(home) if home else settings.load().home)
    supervisor: subprocess.Popen[bytes] | None = None
    with place.lock("users") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            with place.lock("starting") as starting:
                fcntl.flock(starting, fcntl.LOCK_EX)
                while not (running := place.running()):
                    if supervisor and supervisor.poll() is not None and not place.supervised():
                        raise Unavailable("the local system stopped while starting")
                    if not supervisor and not place.supervised():
                        _upgrade(place)
                        supervisor = _start(place)
                    time.sleep(0.02)
            with Client(running.url, supervised=True) as client:
                yield client
        except Unavailable:
            if supervisor and supervisor.poll():
                raise Unavailable(f"{_last_words(place)} (see {place.log})") from None
            raise
        finally:
            _leave(place, users, supervisor)


def _upgrade(home: Home) -> None:
    """Upgrade here rather than in the supervisor, so that the user sees its progress."""
    current = settings.load().model_copy(update={"home": home.path})
    if current.redis_url or home.format_1.exists():
        from sia.system import upgrading

        with home.lock("system") as lock:
            if current.redis_url:
                upgrading.upgrade_outside(current, patience=10)
            elif try_lock(lock):
                upgrading.upgrade_private(current, home, [lock.fileno()])


def _start(home: Home) -> subprocess.Popen[bytes]:
    with home.log.open("w") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "sia", "up", "--port", "0", "--temporary"],
            env=os.environ | {"SIA_HOME": str(home.path)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def _leave(home: Home, users: IO[str], ours: subprocess.Popen[bytes] | None) -> None:
    fcntl.flock(users, fcntl.LOCK_UN)
    if not try_lock(users):
        # Either others use it, and this returns at once, or it is stopping, and this waits.
        fcntl.flock(users, fcntl.LOCK_SH)
        return
    if ours:
        ours.terminate()
        ours.wait()
    if (running := home.running()) and running.temporary:
        with suppress(ProcessLookupError), home.lock("system") as system:
            os.kill(running.pid, signal.SIGTERM)
            fcntl.flock(system, fcntl.LOCK_SH)


def _last_words(home: Home) -> str:
    *_, last = ["the system stopped", *home.log.read_text(errors="replace").splitlines()]
    return last.removeprefix("sia: ")
