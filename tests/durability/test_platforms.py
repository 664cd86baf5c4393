"""Other people's machines: old servers, other addresses, foreign variables, and no fork."""

import sys
from urllib.parse import quote

import psutil
import pytest
import redis
from hypothesis import given
from hypothesis import strategies as st

from sia.system import redis as private
from sia_shared.errors import BadInput, Unavailable
from sia_shared.queue.app import App, Waker
from sia_shared.queue.redis import address, check_version, connect
from sia_shared.settings import Settings
from tests import needs, patterns
from tests.durability.parts import Parts, Processes
from tests.harness import environment, eventually, free_ports, succeeds

PASSWORD = "p@ss/w;rd+%41?&"
QUOTED = quote(PASSWORD, safe="")
FOREIGN = {
    "CELERY_BROKER_URL": "memory://",
    "CELERY_BROKER_READ_URL": "memory://",
    "CELERY_BROKER_WRITE_URL": "memory://",
    "CELERY_RESULT_BACKEND": "no_such_backend://",
    "CELERY_CONFIG_MODULE": "no_such_module",
    "CELERY_LOADER": "no_such_module:Loader",
}


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_a_server_that_is_too_old_or_broken_is_passed_over(tmp_path, monkeypatch):
    program(tmp_path / "old/redis-server", "echo Redis server v=6.2.6 sha=21d37acc:1")
    program(tmp_path / "old/valkey-server", "exit 127")
    new = program(tmp_path / "new/redis-server", "echo Redis server v=10.0.1 sha=00000000:0")
    monkeypatch.setenv("PATH", f"{tmp_path}/old")
    assert private.find(tmp_path) is None
    monkeypatch.setenv("PATH", f"{tmp_path}/old:{tmp_path}/new")
    assert private.find(tmp_path) == new


def test_the_log_has_the_words_of_a_server_that_refuses_its_settings(tmp_path, monkeypatch):
    script = '[ "$1" = --version ] && echo v=8.0.0 || { echo Bad directive >&2; exit 1; }'
    program(tmp_path / "bin/redis-server", script)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin")
    with pytest.raises(Unavailable, match=private.LOG), private.Private(Settings(), tmp_path, []):
        pass
    assert "Bad directive" in (tmp_path / private.LOG).read_text()


def test_an_old_server_in_the_address_is_refused_by_its_version():
    class Old:
        def info(self, section):
            return {"redis_version": "6.2.6"}

    with pytest.raises(BadInput, match=r"Redis 6\.2\.6; SIA needs 7"):
        check_version(Old())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The port and the socket of a Redis with a password."""
    folder, [port] = tmp_path_factory.mktemp("r"), free_ports(1)
    options = ["--bind", "127.0.0.1", "--port", port, "--unixsocket", folder / "s", "--dir", folder]
    with Processes(folder) as processes:
        processes.launch("redis", [needs.redis_server(), *options, "--requirepass", PASSWORD])
        client = redis.Redis("127.0.0.1", port, password=PASSWORD, retry=None)
        eventually(lambda: succeeds(client.ping, redis.RedisError))
        yield {"host": f"127.0.0.1:{port}", "socket": folder / "s"}


@pytest.mark.parametrize(
    "url",
    [
        f"redis://:{QUOTED}@{{host}}/2",
        f"redis://default:{QUOTED}@{{host}}/5?db=2&socket_timeout=3",
        f"redis://{{host}}?db=2&password={QUOTED}",
        f"unix://{{socket}}?db=2&password={QUOTED}",
        f"unix://:{QUOTED}@{{socket}}?db=2",
    ],
)
def test_wake_ups_go_where_the_jobs_do(server, url, monkeypatch):
    for name, value in FOREIGN.items():
        monkeypatch.setenv(name, value)
    settings = Settings(redis_url=url.format(**server))
    with connect(settings) as client:
        client.flushall()
        Waker(settings).wake("extract")
        assert client.llen("sia.extract") == 1
        assert list(client.info("keyspace")) == ["db2"]


@given(st.text(min_size=1), st.text(min_size=1), st.sampled_from(["localhost", "[::1]"]))
def test_celery_gets_the_login_and_the_tls_options_that_redis_py_reads(user, password, host):
    login = f"{quote(user, safe='')}:{quote(password, safe='')}"
    app = App(Settings(redis_url=f"rediss://{login}@{host}?ssl_ca_certs=/ca.pem"))
    broker = app.connection_for_read()  # which does not connect yet
    assert (broker.userid, broker.password, broker.hostname) == (user, password, host.strip("[]"))
    assert broker.ssl == {"ssl_cert_reqs": "required", "ssl_ca_certs": "/ca.pem"}


@pytest.mark.parametrize(
    "rest", [":secret/x@localhost", "localhost?db=x", "localhost?pasword=secret"]
)
def test_an_address_that_cannot_be_used_is_refused_without_its_password(rest):
    with pytest.raises(BadInput, match="SIA_REDIS_URL") as caught:
        address(Settings(redis_url=f"redis://{rest}"))
    assert "secret" not in str(caught.value)


def test_spawned_workers_do_their_jobs_whatever_celery_variables_are_set(tmp_path):
    with Parts(tmp_path) as parts:
        parts.settings["redis_url"] += "?db=2"
        parts.start("redis", "gateway")
        command = [sys.executable, "-m", "tests.durability.spawning", "serve", "extractor"]
        variables = environment(**parts.settings, log_level="debug") | FOREIGN
        parts.launch("extractor", [*command, "--processes", 1], variables)

        def working():
            return {queue.name for queue in parts.client.status().queues if queue.workers}

        eventually(lambda: succeeds(working, Unavailable) == {"extract", "prepare"}, 180)
        [described] = parts.client.describe(patterns.photo("red", 1))
        assert "cld" in described
        main = psutil.Process(parts.running["extractor"].pid)
        assert all(each.cmdline() != main.cmdline() for each in main.children(recursive=True))
        main.terminate()
        assert parts.running["extractor"].wait(90) == 0
        assert {record["level"] for record in parts.records("extractor")} <= {"debug", "info"}
        assert any("job" in record for record in parts.records("extractor"))
