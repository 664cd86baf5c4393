"""Every part on a host of its own, a network namespace, sharing only Redis, PostgreSQL and S3."""

import ctypes
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests import needs, patterns
from tests.durability import seaweed
from tests.durability.conftest import KEY, LEASE
from tests.durability.parts import Parts
from tests.durability.test_recovery import assert_done_once
from tests.harness import eventually
from tests.postgres import Postgres

NAMES = (
    "redis",
    "db",
    "s3",
    "gateway",
    "extractor",
    "extractor-2",
    "ranker",
    "annotator",
    "client",
)
ADDRESSES = {name: f"192.0.2.{number}" for number, name in enumerate(NAMES, 1)}


def namespace(host):
    return f"sia-{os.getpid()}-{host}"


def ip(host, command):
    subprocess.run(["ip", "-n", namespace(host), *command.split()], check=True)


def enter(file):
    assert ctypes.CDLL(None).setns(file.fileno(), 0) == 0


@pytest.fixture
def network():
    """Hosts on a switch that leads nowhere else. The test itself runs on `client`."""
    with ExitStack() as stack:
        for host in ("switch", *NAMES):
            if subprocess.run([needs.program("ip"), "netns", "add", namespace(host)]).returncode:
                needs.missing("the right to make network namespaces")
            stack.callback(subprocess.run, ["ip", "netns", "delete", namespace(host)])
        ip("switch", "link add name hub up type bridge")
        for host, address in ADDRESSES.items():
            ip("switch", f"link add name {host} type veth peer name eth0 netns {namespace(host)}")
            ip("switch", f"link set dev {host} master hub up")
            ip(host, f"address add {address}/24 dev eth0")
            ip(host, "link set eth0 up")
            ip(host, "link set lo up")
        stack.callback(enter, stack.enter_context(Path("/proc/thread-self/ns/net").open()))
        enter(stack.enter_context(Path("/run/netns", namespace("client")).open()))
        yield


class Hosts(Parts):
    REDIS_HOST, GATEWAY_HOST = ADDRESSES["redis"], ADDRESSES["gateway"]

    def launch(self, name, command, env=None):
        (self.folder / name).mkdir(exist_ok=True)
        env = (env or os.environ) | {"SIA_HOME": str(self.folder / name)}
        super().launch(name, ["ip", "netns", "exec", namespace(name), *command], env)


def test_work_goes_on_while_an_extractor_is_cut_off_and_it_rejoins(network, tmp_path, monkeypatch):
    settings = {"api_key": KEY, "lease_seconds": LEASE, "store_url": "s3://sia/blobs"}
    with (
        Postgres(ADDRESSES["db"], prefix=["ip", "netns", "exec", namespace("db")]) as postgres,
        Hosts(tmp_path, database_url=postgres.url(), **settings) as hosts,
    ):
        seaweed.start(hosts, ADDRESSES["s3"], monkeypatch)
        hosts.start_all()
        hosts.client.learn("stripes", patterns.folder(tmp_path / "examples"), profile="classic")
        held = hosts.submit("waits here")
        eventually((tmp_path / "extractor" / "waits here").exists)
        hosts.start("extractor-2")

        ip("switch", "link set dev extractor nomaster")
        for host in ("extractor", "extractor-2"):
            (tmp_path / host / "waits here released").touch()
        held += hosts.submit(*(f"during {n}" for n in range(20)))
        assert_done_once(hosts, held)

        ip("switch", "link set dev extractor master hub")
        hosts.kill("extractor-2")
        assert_done_once(hosts, held + hosts.submit(*(f"after {n}" for n in range(20))))
        annotation = hosts.ended(held)[0]["annotation"]["id"]
        assert b"Mpeg7" in hosts.client.mpeg7(annotation)
        assert hosts.client.preview(annotation).startswith(b"\xff\xd8")
        assert not list(tmp_path.glob("*/blobs")) + list(tmp_path.glob("*/sia.db"))
