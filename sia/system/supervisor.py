"""Starts Redis and the four services, restarts any that dies, and stops them in order."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import IO

from sia.system import redis
from sia.system.child import Child, stop_all
from sia.system.home import Home, Running, try_lock
from sia.system.upgrading import upgrade_outside, upgrade_private
from sia_shared import address
from sia_shared.errors import Conflict
from sia_shared.queue.backend import await_backend
from sia_shared.settings import Settings

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(
    settings: Settings,
    *,
    host: str,
    port: int,
    extractors: int | None,
    temporary: bool,
    started: Callable[[str], None],
) -> None:
    """Run the system until a signal stops it or, if `temporary`, until no command uses it."""
    home, stop = Home(settings.home), threading.Event()
    for each in STOPPING:
        signal.signal(each, lambda *_: sys.exit(0))  # nothing is running yet, or only an upgrade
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
            upgrade_private(settings, home, files)
            private = stack.enter_context(redis.Private(settings, home.redis, files))
            servers.append(private.server)
            environment["SIA_REDIS_URL"] = private_url = private.url
            await_backend(private.settings, patience=10)
        else:
            upgrade_outside(settings, patience=10)
        for each in STOPPING:
            signal.signal(each, lambda *_: stop.set())

        services: list[Child] = []
        stack.callback(stop_all, services)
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


def _take(lock: IO[str], home: Home) -> None:
    for _ in range(10):
        if try_lock(lock):
            return
        time.sleep(0.02)  # a command that only looks holds it for an instant
    where = f" at {running.url}" if (running := home.running()) else ""
    raise Conflict(f"SIA is already running for {home.path}{where}")
