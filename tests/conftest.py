import itertools

import pytest
from hypothesis import settings

from tests import harness, patterns

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")

numbers = itertools.count(1)


@pytest.fixture(scope="session")
def system(tmp_path_factory):
    """One running system that tests share, each in collections of its own."""
    with harness.up(tmp_path_factory.mktemp("home")) as running:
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
