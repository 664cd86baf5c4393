"""Starts Redis and the four services, restarts any that dies, and stops them in order."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import SecretStr

from sia.system import redis
from sia.system.home import Home, Running, try_lock
from sia_shared import address
from sia_shared.errors import Conflict, Outage, Unavailable
from sia_shared.settings import Settings
from sia_shared.store.database import await_database

GRACE_SECONDS = 30
FALSE_STARTS = 3
PR_SET_PDEATHSIG = 1

log = logging.getLogger("sia")


class Child:
    def __init__(
        self,
        name: str,
        command: list[str],
        environment: dict[str, str],
        files: Sequence[int],
        own_log: Path | None = None,
    ) -> None:
        self._name, self._own_log, self._false_starts = name, own_log, 0
        self._launch = partial(
            subprocess.Popen,
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=files,
            start_new_session=True,
            preexec_fn=_die_with_parent,
        )
        self._process, self._started = self._launch(), time.monotonic()

    def tend(self) -> None:
        if (status := self._process.poll()) is None:
            return
        self._kill_group()
        failed_to_start = status > 0 and time.monotonic() - self._started < 10
        self._false_starts = self._false_starts + 1 if failed_to_start else 0
        if self._false_starts == FALSE_STARTS:
            cause = f"{self._own_log} says why" if self._own_log else f"exit status {status}"
            raise Unavailable(f"the {self._name} cannot start: {cause}")
        log.warning("the %s ended with status %s; starting it again", self._name, status)
        self._process, self._started = self._launch(), time.monotonic()

    def terminate(self) -> None:
        self._process.terminate()

    def finish(self, deadline: float) -> None:
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self._process.wait(1)
            except subprocess.TimeoutExpired:
                self.terminate()  # again, since a process that is starting can miss it
        self._kill_group()
        self._process.wait()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)


def run(
    settings: Settings,
    *,
    host: str,
    port: int,
    extractors: int | None,
    temporary: bool,
    started: Callable[[str], None],
) -> None:
    """Until SIGINT or SIGTERM or, if `temporary`, until no command uses the system."""
    home, stop = Home(settings.home), threading.Event()
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda *_: stop.set())
    with ExitStack() as stack:
        users = stack.enter_context(home.lock("users"))
        lock = stack.enter_context(home.lock("system"))
        _take(lock, home)
        home.announce(None)
        listener = address.listen(host, port, has_key=settings.api_key is not None)
        stack.enter_context(listener)
        environment = os.environ | {"SIA_HOME": str(home.path)}
        # Each child holds the lock too: no second Redis may open the data while the first lives.
        files, servers, private_url = [lock.fileno()], [], None
        if settings.redis_url is None:
            # Not in SIA_HOME, whose path may be too long for a socket.
            socket = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sia-")), "redis")
            (data := home.path / "redis").mkdir(exist_ok=True)
            command = redis.command(redis.obtain(settings.cache), data, socket)
            servers.append(Child("Redis server", command, environment, files, data / redis.LOG))
            stack.callback(_stop, servers)
            environment["SIA_REDIS_URL"] = private_url = f"unix://{socket}"
            settings = settings.model_copy(update={"redis_url": SecretStr(private_url)})
            while not _answers(settings):
                if stop.is_set():
                    return
                servers[0].tend()
        else:
            await_database(settings, patience=10)

        services: list[Child] = []
        stack.callback(_stop, services)
        for name, options in {
            "extractor": ["--processes", str(extractors)] if extractors else [],
            "gateway": ["--fd", str(listener.fileno())],
            "annotator": [],
            "ranker": [],
        }.items():
            command = [sys.executable, "-P", "-m", "sia", "serve", name, *options]
            inherited = [*files, listener.fileno()] if name == "gateway" else files
            services.append(Child(name, command, environment, inherited))
        url = address.url_of(listener)
        home.announce(Running(os.getpid(), url, private_url, temporary))
        stack.callback(home.announce, None)
        started(url)
        while not stop.wait(0.2) and not (temporary and try_lock(users)):
            for child in (*servers, *services):
                child.tend()


def _answers(settings: Settings) -> bool:
    try:
        await_database(settings, patience=0.2)
    except Outage:
        return False
    return True


def _take(lock: IO[str], home: Home) -> None:
    for _ in range(10):
        if try_lock(lock):
            return
        time.sleep(0.02)  # a command that only looks holds it for an instant
    where = f" at {running.url}" if (running := home.running()) else ""
    raise Conflict(f"SIA is already running for {home.path}{where}")


def _stop(children: Sequence[Child]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.terminate()
    for child in children:
        child.finish(deadline)


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
