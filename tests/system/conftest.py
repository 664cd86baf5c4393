import pytest

from tests import needs


@pytest.fixture(scope="session")
def dogs30(system):
    examples = needs.data("dogs30/examples")
    assert system.sia("learn", "dogs30", examples, "--profile", "fast").returncode == 0
    return "dogs30"
