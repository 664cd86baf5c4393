"""`sia up` and the system that a command starts: what dies comes back, and nothing is left."""

import os
import signal
import subprocess

import psutil
import pytest

from sia.system.home import Home
from tests import patterns
from tests.durability.parts import alive, is_ready, service
from tests.harness import SIA, environment, eventually, run_sia, succeeds, up


def processes_of(home):
    """Found by their environment, which orphans keep."""

    def belongs(process):
        return process.environ().get("SIA_HOME") == str(home)

    return [p for p in psutil.process_iter() if succeeds(lambda p=p: belongs(p), psutil.Error)]


def start_describing(home, tmp_path):
    """A command that has its system running, and waits for its output to be read."""
    folder = patterns.folder(tmp_path / "photos", range(40))
    command = [*SIA, "describe", folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment(home=home), start_new_session=True, **pipes)


def test_up_restarts_whatever_dies(tmp_path):
    with up(tmp_path / "home", "--extractors", 1, lease_seconds=3) as system:
        system.client.learn("stripes", patterns.folder(tmp_path / "examples"), profile="classic")

        def kill_and_go_on(victims, number):
            for victim in victims:
                victim.kill()
            eventually(lambda: not any(map(alive, victims)))
            photos = patterns.folder(tmp_path / str(number), [number])
            system.client.learn("stripes", photos)
            answer = system.client.annotate(patterns.photo("green", 100 + number), "stripes")
            assert answer.concept.name == "green"
            eventually(lambda: is_ready(system.http))

        names = ("redis", "gateway", "extractor", "ranker", "annotator")
        kill_and_go_on([service(system, name) for name in names], 10)

        # A slow queue's worker is a child that has a pool of its own.
        slow, _ = [p for p in service(system, "annotator").children() if p.children()]
        pools = [p for p in service(system, "ranker").children(True) if not p.children()]
        assert len(pools) == 3
        kill_and_go_on([slow, *pools], 11)
        assert len(service(system, "annotator").children(True)) == 5

        second = system.sia("up", "--port", 0)
        assert second.returncode == 1
        assert f"already running for {system.home} at {system.url}" in second.stderr
    assert system.process.returncode == 0
    assert processes_of(system.home) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda n: n.name)
def test_ending_up_leaves_no_process(tmp_path, number):
    with up(tmp_path, "--extractors", 1) as system:
        assert len(processes_of(tmp_path)) == 19
        system.process.send_signal(number)
        system.process.wait(60)
        eventually(lambda: not processes_of(tmp_path))


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name
)
def test_ending_a_command_leaves_no_process(tmp_path, number):
    with start_describing(tmp_path / "home", tmp_path) as command:
        eventually(lambda: len(processes_of(tmp_path / "home")) > 8)
        os.killpg(command.pid, number)
        assert b"Traceback" not in command.communicate(timeout=90)[1]
    if number == signal.SIGKILL:
        eventually(lambda: not processes_of(tmp_path / "home"))
    assert processes_of(tmp_path / "home") == []


def test_two_commands_at_once_share_one_system_which_stops_after_the_last(tmp_path):
    home = tmp_path / "home"
    with start_describing(home, tmp_path) as first, start_describing(home, tmp_path) as second:
        assert first.stdout.read(1) == second.stdout.read(1) == b"{"
        shared = Home(home).running()
        assert sum("--temporary" in p.cmdline() for p in processes_of(home)) == 1
        assert (first.stdout.read().count(b"\n"), first.wait(60)) == (120, 0)
        assert Home(home).running() == shared
        assert (second.stdout.read().count(b"\n"), second.wait(60)) == (120, 0)
    assert not Home(home).supervised()
    eventually(lambda: not processes_of(home))


def test_a_redis_that_cannot_start_is_reported_in_one_line(tmp_path):
    (tmp_path / "redis").mkdir()
    (tmp_path / "redis" / "appendonlydir").write_text("not a folder")
    result = run_sia("collections", home=tmp_path)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "Redis server cannot start" in line and "server.log" in line
    assert processes_of(tmp_path) == []
