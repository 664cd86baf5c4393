"""The real system for tests and benchmarks: `sia up` in a home of its own."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx

import sia
from sia.system.home import Home
from sia_shared.queue.backend import Backend
from sia_shared.settings import Settings

SIA = [sys.executable, "-m", "sia"]


def environment(**settings):
    """Ours, with no `SIA_*` variable but the cache and these (`api_key=` sets SIA_API_KEY)."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("SIA_") or k == "SIA_CACHE"}
    return kept | {f"SIA_{name.upper()}": str(value) for name, value in settings.items() if value}


def run_sia(*arguments, **settings):
    command = [*SIA, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), input="", capture_output=True, text=True, timeout=300
    )


def eventually(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return value


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def succeeds(call, *failures):
    with suppress(*failures):
        return call()


def stored_blobs(home):
    return {path.name for path in (home / "blobs").glob("??/*")}


def backend(**settings):
    """The store and the queues of a system with these settings, whatever our own are."""
    return Backend.open(Settings(**{"database_url": None, "store_url": None} | settings))


@dataclass
class System:
    process: subprocess.Popen
    home: Path
    url: str
    client: sia.Client
    http: httpx.Client
    database_url: str | None

    def sia(self, *arguments, **settings):
        return run_sia(*arguments, home=self.home, **settings)

    @cached_property
    def backend(self):
        redis_url = Home(self.home).running().redis_url
        return backend(home=self.home, redis_url=redis_url, database_url=self.database_url)

    def blobs(self):
        return stored_blobs(self.home)


@contextmanager
def up(home, *arguments, **settings):
    """Yields once every stage is ready. Its log is `home/up.log`."""
    home.mkdir(parents=True, exist_ok=True)
    key = settings.get("api_key")
    with (home / "up.log").open("a") as log:
        process = subprocess.Popen(
            [*SIA, "up", "--port", "0", *map(str, arguments)],
            env=environment(home=home, **settings),
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )
    try:
        found = re.search(r"http://\S+", process.stdout.readline())
        assert found, (home / "up.log").read_text()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        with (
            sia.Client(found[0], key or "", supervised=True) as client,
            httpx.Client(base_url=found[0], headers=headers, timeout=150, trust_env=False) as http,
        ):
            eventually(lambda: http.get("/readyz").is_success, 120)
            yield System(process, home, found[0], client, http, settings.get("database_url"))
    finally:
        process.terminate()
        process.communicate(timeout=90)


def end_of_feed(system):
    page = system.client.ended_jobs()
    while page.jobs:
        page = system.client.ended_jobs(page.cursor)
    return page.cursor
