"""docker-compose.yml is valid, and its commands make a working system as plain processes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sia
from tests import needs, patterns
from tests.durability.parts import Processes, free_ports
from tests.harness import environment, eventually

ROOT = Path(__file__).parents[2]
SECRETS = {"SIA_API_KEY": "api-key-for-tests", "REDIS_PASSWORD": "password4tests"}


def config(secrets):
    plugin = shutil.which("docker") and not shutil.which("docker-compose")
    compose = ["docker", "compose"] if plugin else [needs.program("docker-compose")]
    command = [*compose, "--env-file", os.devnull, "config", "--format", "json"]
    env = {k: v for k, v in environment().items() if k not in SECRETS} | secrets
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_refuses_to_start_without_a_secret(missing):
    result = config({name: value for name, value in SECRETS.items() if name != missing})
    assert result.returncode and missing in result.stderr


def test_the_compose_commands_and_health_checks_work(tmp_path):
    needs.program("redis-server")
    redis_port, port = free_ports(2)
    text = config(SECRETS).stdout.replace("@redis:6379", f"@127.0.0.1:{redis_port}")
    text = text.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port))
    services = json.loads(text)["services"]
    assert services.keys() == {"redis", "gateway", "extractor", "ranker", "annotator"}
    assert not services["extractor"].keys() & {"ports", "container_name"}, "these prevent --scale"
    services["redis"]["command"] += ["--bind", "127.0.0.1", "--port", redis_port, "--dir", tmp_path]
    services["redis"]["healthcheck"]["test"][2:2] = ["-p", str(redis_port)]
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def variables(service):
        return environment(home=tmp_path) | path | service["environment"]

    def healthy(service):
        check = service["healthcheck"]["test"][1:]
        return subprocess.run(check, env=variables(service), capture_output=True).returncode == 0

    assert not any(map(healthy, services.values()))
    with Processes(tmp_path) as containers:
        for name, service in [*services.items(), ("extractor-2", services["extractor"])]:
            containers.launch(name, service["command"], variables(service))
        for service in services.values():
            eventually(lambda service=service: healthy(service), 120)
        with sia.Client(f"http://127.0.0.1:{port}", SECRETS["SIA_API_KEY"]) as client:
            client.learn("stripes", patterns.folder(tmp_path / "examples"), profile="classic")
            assert client.annotate(patterns.photo("red", 100), "stripes").concept.name == "red"
            eventually(lambda: client.status().queues[0].workers == 2)
        assert "can lose jobs" not in containers.log("gateway")
