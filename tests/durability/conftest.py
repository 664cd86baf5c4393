import pytest

from tests import needs, patterns
from tests.durability.parts import Parts

KEY = "api-key-for-tests"
LEASE = 3


@pytest.fixture(scope="package")
def _parts(tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("parts"), needs.program("redis-server")
    with Parts(folder, server, api_key=KEY, lease_seconds=LEASE, max_backlog=400) as parts:
        parts.start_all()
        parts.client.learn("stripes", patterns.folder(folder / "examples"), profile="classic")
        yield parts


@pytest.fixture
def parts(_parts):
    """A system that has learned `stripes`. What a test stopped is started again for the next."""
    _parts.start_all()
    return _parts
