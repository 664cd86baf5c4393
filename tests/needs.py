"""What tests need from outside the repository. Missing, it skips them; in CI it fails them."""

import os
import shutil
from pathlib import Path

import pytest

from sia.system import redis
from sia_shared import settings
from sia_shared.errors import Unavailable

DATA = Path(os.environ.get("SIA_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def missing(what):
    if os.environ.get("CI") == "true":
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def data(name):
    if not (DATA / name).exists():
        missing(f"the test data {DATA / name}")
    return DATA / name


def program(name):
    return shutil.which(name) or missing(f"the program {name}")


def redis_server():
    """The server that SIA itself would use: an installed one, or the Valkey that it fetches."""
    try:
        return redis.obtain(settings.load().cache)
    except Unavailable as error:
        missing(f"a Redis server ({error})")
