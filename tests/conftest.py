import itertools

import pytest
from hypothesis import settings

from tests import harness, patterns
from tests.durability import seaweed
from tests.durability.parts import Processes
from tests.durability.relay import Relay
from tests.postgres import Postgres

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")

numbers = itertools.count(1)


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Run the shared system on it too.")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request):
    """Runs a test on each database. Each call gives a `database_url` of its own."""
    return (
        request.getfixturevalue("postgres").create
        if request.param == "postgresql"
        else lambda: None
    )


@pytest.fixture(scope="session")
def system(request, tmp_path_factory):
    """One running system that tests share, each in collections of its own."""
    url = request.config.getoption("postgresql") and request.getfixturevalue("postgres").create()
    with harness.up(tmp_path_factory.mktemp("home"), database_url=url or None) as running:
        yield running


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """The address of an S3 server, at which every S3 client now points."""
    with Processes(tmp_path_factory.mktemp("s3")) as server, pytest.MonkeyPatch.context() as patch:
        yield seaweed.start(server, "127.0.0.1", patch)


@pytest.fixture
def relay(s3, monkeypatch):
    with Relay(s3) as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", running.url)
        yield running


@pytest.fixture
def name():
    """A collection name that no other test uses."""
    return f"collection-{next(numbers)}"


@pytest.fixture
def stripes(system, name, tmp_path):
    """The name of a new collection that has learned red, green and blue."""
    system.client.learn(name, patterns.folder(tmp_path / "examples"), profile="classic")
    return name
