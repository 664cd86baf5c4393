import pytest

from tests import patterns
from tests.durability.parts import Parts

KEY = "api-key-for-tests"
LEASE = 3


@pytest.fixture(scope="package")
def _parts(tmp_path_factory, new_database):
    folder, limits = tmp_path_factory.mktemp("parts"), {"max_backlog": 400, "stall_seconds": 4}
    with Parts(
        folder, api_key=KEY, lease_seconds=LEASE, database_url=new_database(), **limits
    ) as parts:
        parts.start_all()
        parts.client.learn("stripes", patterns.folder(folder / "examples"), profile="classic")
        yield parts


@pytest.fixture
def parts(_parts):
    """A system that has learned `stripes`. What a test stopped is started again for the next."""
    _parts.start_all()
    for each in _parts.client.collections():  # so that no earlier test's work is in flight
        _parts.client.catch_up(each.name)
    return _parts


@pytest.fixture
def learned(parts, name, tmp_path):
    """The name of a new collection that has learned red, green and blue."""
    parts.client.learn(name, patterns.folder(tmp_path / "examples"), profile="classic")
    return name
