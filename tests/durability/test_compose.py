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
from tests.durability.parts import Processes
from tests.harness import environment, eventually, free_ports
from tests.postgres import Postgres

ROOT = Path(__file__).parents[2]
SECRETS = {"SIA_API_KEY": "api-key-for-tests", "REDIS_PASSWORD": "password4tests"}


def compose():
    """Docker's plugin, which a Docker client may lack, or else the program on its own."""
    plugin = ["docker", "compose"]
    if (
        shutil.which("docker")
        and not subprocess.run([*plugin, "version"], capture_output=True).returncode
    ):
        return plugin
    return [needs.program("docker-compose")]


def config(secrets):
    command = [*compose(), "--env-file", os.devnull, "config", "--format", "json"]
    env = {k: v for k, v in environment().items() if k not in SECRETS} | secrets
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_refuses_to_start_without_a_secret(missing):
    result = config({name: value for name, value in SECRETS.items() if name != missing})
    assert result.returncode and missing in result.stderr


def test_every_service_is_built_with_the_chosen_profile():
    services = json.loads(config(SECRETS | {"SIA_PROFILE": "accurate"}).stdout)["services"]
    built = [each["build"]["args"] for each in services.values() if "build" in each]
    assert built == [{"PROFILE": "accurate"}] * 4
    assert "ARG PROFILE" in (ROOT / "Dockerfile").read_text()


def test_the_compose_commands_and_health_checks_work(tmp_path):
    redis_port, port = free_ports(2)
    database = Postgres(password=SECRETS["REDIS_PASSWORD"])
    text = config(SECRETS).stdout.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port))
    text = text.replace("@redis:6379", f"@127.0.0.1:{redis_port}")
    text = text.replace("@postgres:5432", f"@127.0.0.1:{database.port}").replace("$$", "$")
    services = json.loads(text)["services"]
    # The image's own script makes the user and the database, so that is done here by hand.
    postgres = services.pop("postgres")
    assert postgres["environment"] == {
        "POSTGRES_USER": "sia",
        "POSTGRES_PASSWORD": SECRETS["REDIS_PASSWORD"],
    }
    assert services.keys() == {"redis", "gateway", "extractor", "ranker", "annotator"}
    assert not services["extractor"].keys() & {"ports", "container_name"}, "these prevent --scale"
    services["redis"]["command"][-1] += f" --bind 127.0.0.1 --port {redis_port} --dir {tmp_path}"
    services["redis"]["healthcheck"]["test"][2:2] = ["-p", str(redis_port)]
    programs = Path(sys.executable).parent, Path(needs.redis_server()).parent
    path = {"PATH": ":".join([*map(str, programs), os.environ["PATH"]])}

    def variables(service):
        return environment(home=tmp_path) | path | service["environment"]

    def healthy(service):
        check = service["healthcheck"]["test"][1:]
        return subprocess.run(check, env=variables(service), capture_output=True).returncode == 0

    assert not any(map(healthy, services.values()))
    with database, Processes(tmp_path) as containers:
        database.create("sia")
        for name, service in [*services.items(), ("extractor-2", services["extractor"])]:
            containers.launch(name, service["command"], variables(service))
        for service in services.values():
            eventually(lambda service=service: healthy(service), 120)
        with sia.Client(f"http://127.0.0.1:{port}", SECRETS["SIA_API_KEY"]) as client:
            client.learn("stripes", patterns.folder(tmp_path / "examples"), profile="classic")
            assert client.annotate(patterns.photo("red", 100), "stripes").concept.name == "red"
            eventually(lambda: client.status().queues[0].workers == 2)
        assert "noeviction" not in containers.log("gateway")
