import pytest

from tests import needs


@pytest.fixture(scope="session")
def dogs30(system):
    assert system.sia("learn", "dogs30", needs.data("dogs30/examples")).returncode == 0
    return "dogs30"
