"""With warm caches, a whole run tries to reach nothing but loopback."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests import needs, patterns
from tests.harness import SIA, environment, run_sia

NAMESPACE = f"sia-{os.getpid()}-offline"
SAMPLE = Path(__file__).parents[2] / "sia" / "samples" / "dog.jpg"
ONE_SYSTEM = """
import subprocess, sys, time, sia
with sia.local():
    for command in {commands!r}:
        subprocess.run(command, check=True)
    time.sleep(5)  # telemetry is sent in the background
"""


def inside(*command, **options):
    command = ["ip", "netns", "exec", NAMESPACE, *map(str, command)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def packets_sent():
    """What has left through the namespace's only way out, which leads nowhere."""
    return int(inside("cat", "/sys/class/net/out/statistics/tx_packets"))


@pytest.fixture
def namespace():
    with ExitStack() as stack:
        if subprocess.run([needs.program("ip"), "netns", "add", NAMESPACE]).returncode:
            needs.missing("the right to make network namespaces")
        stack.callback(subprocess.run, ["ip", "netns", "delete", NAMESPACE])
        # A name server beyond that way out, so that a look-up counts even where ours is local.
        (etc := Path("/etc/netns", NAMESPACE)).mkdir(parents=True)
        stack.callback(etc.rmdir)
        (etc / "resolv.conf").write_text("nameserver 192.0.2.53\noptions timeout:1 attempts:1\n")
        stack.callback((etc / "resolv.conf").unlink)
        for command in (
            "link set lo up",
            "link add name out type veth peer name nowhere",
            "link set out addrgenmode none arp off",
            "link set nowhere addrgenmode none up",
            "link set out up",
            "address add 192.0.2.1/24 dev out",
            "route add default dev out",
        ):
            inside("ip", *command.split())
        yield


def test_a_whole_run_attempts_no_outside_connection(namespace, tmp_path):
    assert run_sia("prefetch", "--profile", "accurate").returncode == 0
    examples = str(patterns.folder(tmp_path / "examples", range(2)))
    commands = [
        [*SIA, "learn", "stripes", examples, "--profile", "accurate", "--wordnet"],
        [*SIA, "annotate", str(SAMPLE), "-c", "stripes", "--regions"],
        [*SIA, "export", "stripes", str(tmp_path / "stripes.zip")],
    ]
    # Without what this process has set, or CI, either of which may turn telemetry off by itself.
    env = environment(home=tmp_path / "home")
    env = {k: v for k, v in env.items() if "TELEMETRY" not in k and k != "CI"}
    inside(sys.executable, "-c", ONE_SYSTEM.format(commands=commands), env=env, timeout=600)
    assert packets_sent() == 0

    probe = "import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('192.0.2.9', 9))"
    inside(sys.executable, "-c", probe)
    assert packets_sent() == 1, "an attempt would have been seen"
