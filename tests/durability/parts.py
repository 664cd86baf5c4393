"""Redis and the services as separate processes, with no supervisor, for tests to stop and start."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property

import httpx
import psutil
import redis

import sia
from sia_shared.store import counters
from tests import needs, patterns
from tests.harness import SIA, backend, environment, eventually, free_ports, succeeds

TRICKY = [sys.executable, "-m", "tests.durability.tricky_extractor"]


def alive(process):
    return succeeds(lambda: process.status() != psutil.STATUS_ZOMBIE, psutil.NoSuchProcess)


def service(system, name):
    """The process in which `sia up` runs a service or `redis`, unless that has just died."""

    def runs_it(process):
        return "-server" in process.name() if name == "redis" else name in process.cmdline()

    children = filter(alive, psutil.Process(system.process.pid).children())
    return next((p for p in children if succeeds(lambda p=p: runs_it(p), psutil.Error)), None)


def is_ready(http):
    return succeeds(lambda: http.get("/readyz").is_success, httpx.TransportError)


class Processes:
    """Named process groups, each with a log in `folder`. Leaving the block kills them."""

    def __init__(self, folder):
        self.folder, self.running = folder, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in list(self.running):
            self.kill(name)

    def launch(self, name, command, env=None):
        with (self.folder / f"{name}.log").open("a") as log:
            self.running[name] = subprocess.Popen(
                list(map(str, command)), env=env, stdout=log, stderr=log, start_new_session=True
            )

    def signal(self, name, number):
        with suppress(ProcessLookupError):
            os.killpg(self.running[name].pid, number)

    def kill(self, name):
        self.signal(name, signal.SIGKILL)
        self.running.pop(name).wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()


class Parts(Processes):
    """A system whose extractor is `tricky_extractor`, and whose Redis keeps nothing on disk."""

    PASSWORD = "redis-password-for-tests"
    REDIS_HOST = GATEWAY_HOST = "127.0.0.1"
    redis_options = ()

    def __init__(self, folder, server=None, **settings):
        super().__init__(folder)
        self._server, (self._redis_port, self._port) = server or needs.redis_server(), free_ports(2)
        url = f"redis://:{self.PASSWORD}@{self.REDIS_HOST}:{self._redis_port}"
        self.settings = {"home": folder, "redis_url": url, **settings}
        self.redis = redis.Redis.from_url(url, protocol=2, retry=None)
        key, self.url = settings.get("api_key", ""), f"http://{self.GATEWAY_HOST}:{self._port}"
        self.client = sia.Client(self.url, key)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=150, trust_env=False)

    def __exit__(self, *_):
        super().__exit__()
        if "backend" in vars(self):
            self.backend.close()

    @cached_property
    def backend(self):
        return backend(**self.settings)

    def start(self, *names, **settings):
        """Those of them that are not running."""
        for name in names:
            if name not in self.running:
                self.launch(name, self._command(name), environment(**self.settings | settings))
            if name == "redis":
                eventually(lambda: succeeds(self.redis.ping, redis.RedisError))

    def start_all(self):
        self.start("redis", "gateway", "extractor", "ranker", "annotator")
        eventually(lambda: is_ready(self.http), 120)

    def records(self, name):
        return [json.loads(line) for line in self.log(name).splitlines()]

    def post(self, file, content=None, **params):
        content = content or patterns.photo("red", 100)
        params["file"] = file
        return self.http.post("/v1/collections/stripes/annotations", params=params, content=content)

    def submit(self, *files, lane="bulk"):
        """The ids of jobs that were accepted together."""
        response = self.http.post(
            "/v1/collections/stripes/annotations",
            params={"lane": lane},
            files=[("files", (file, patterns.photo("red", 100))) for file in files],
        )
        assert response.status_code == 202, response.text
        return [job["id"] for job in response.json()["jobs"]]

    def ended(self, ids):
        def look():
            jobs = self.http.get("/v1/jobs", params={"id": ids}, headers={"Prefer": "wait=5"})
            jobs = jobs.json().get("jobs", [])
            return all(job["state"] not in ("queued", "running") for job in jobs) and jobs

        return eventually(look, 180)

    def feed(self):
        return [job.id for job in self.backend.store.feed.page(None, None, 10**6)[0]]

    def retaken(self):
        return counters.read(self.backend.store.database, "retaken")

    def _command(self, name):
        if name == "redis":
            tcp = ["--bind", self.REDIS_HOST, "--port", self._redis_port]
            disk = ["--dir", self.folder, "--save", "", *self.redis_options]
            return [self._server, *tcp, *disk, "--requirepass", self.PASSWORD]
        if name.startswith("extractor"):
            return TRICKY
        return [*SIA, "serve", name, "--host", self.GATEWAY_HOST, "--port", self._port]
