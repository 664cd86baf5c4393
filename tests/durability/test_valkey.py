"""With no server on PATH, Valkey is fetched, and it opens what format 1 left with Redis."""

import pytest

from sia.system import redis
from tests import harness, needs
from tests.system.test_formats import FORMATS, unpack_home


def test_valkey_is_fetched_and_upgrades_a_data_folder(tmp_path):
    cache = tmp_path / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(cache))
        assert redis.find(cache) is None
        try:
            server = redis.obtain(cache)
        except redis.Unavailable as error:
            needs.missing(f"conda-forge ({error})")
        assert redis.find(cache) == server
        patch.setenv("PATH", server.rpartition("/")[0])
        with harness.up(unpack_home(FORMATS[0], tmp_path / "home"), "--extractors", 1) as system:
            assert "valkey_version" in system.backend.queues.redis.info("server")
            assert system.client.fit("stripes").fit.examples == 11
