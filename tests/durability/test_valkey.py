"""With no server on PATH, Valkey is fetched; and it shares a data folder with Redis."""

import shutil

import pytest

from sia.system import redis
from sia_shared.settings import Settings
from sia_shared.store.ledger import Move, Order, Repeatable, Ticket
from sia_shared.store.store import Store
from sia_shared.store.transaction import Transaction
from sia_shared.wire.work import Compile
from tests import needs
from tests.durability.parts import Parts
from tests.harness import eventually


@pytest.fixture(scope="module")
def valkey(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(cache))
        assert redis.find(cache) is None
        try:
            server = redis.obtain(cache)
        except redis.Unavailable as error:
            needs.missing(f"conda-forge ({error})")
        assert redis.find(cache) == server
    yield server
    shutil.rmtree(cache)


def test_a_data_folder_moves_from_redis_to_valkey_and_back(valkey, tmp_path):
    """Each server ends the job that the last one accepted, and rewrites the log its own way."""
    waiting, ended = [], []
    for server in (needs.program("redis-server"), valkey, needs.program("redis-server")):
        with Parts(tmp_path, server) as parts:
            parts.start("redis")
            ledger = Store(Settings(**parts.settings)).ledger
            assert [job.id for job in ledger.claim("compile", "token", 9)[1]] == waiting
            ledger.commit("compile", "token", dict.fromkeys(waiting, Move("done", b"null")))
            ended += waiting
            assert ledger.feed(None, None, 9)[0] == ended
            waiting = ledger.accept([Order(Ticket("fit"), Compile())], Repeatable(), Transaction())
            parts.redis.bgrewriteaof()
            eventually(lambda: not parts.redis.info("persistence")["aof_rewrite_in_progress"])
            assert ("valkey_version" in parts.redis.info("server")) == (server == valkey)
