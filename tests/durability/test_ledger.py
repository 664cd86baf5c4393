"""The ledger's promises, on a real Redis, under any order of events."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_shared.domain.records import Image
from sia_shared.settings import Settings
from sia_shared.store.blobs import Content, Folder
from sia_shared.store.database import connect, unsafe_settings
from sia_shared.store.ledger import ATTEMPTS, Ledger, Move, Order, Repeatable, Ticket, new_id
from sia_shared.store.references import References
from sia_shared.store.transaction import Transaction
from sia_shared.versions import STORE_FORMAT
from sia_shared.wire import work
from tests import needs
from tests.durability.parts import Parts
from tests.harness import run_sia

QUEUES = ("extract", "rank")
WORK = work.Measure(Image(""), "classic")


class Bench:
    """A ledger, and what its callers were told: what they may hold it to."""

    def __init__(self, parts):
        self.parts = parts
        self.settings = Settings(**parts.settings, lease_seconds=3600)
        self.redis = connect(self.settings)
        self.ledger = Ledger(self.redis, self.settings, wake=lambda _: None)
        self._blobs = parts.folder / "blobs"
        self.references = References(self.redis, Folder(self._blobs), self.ledger, self.settings)

    def reset(self):
        self.redis.flushall()
        for path in self._blobs.glob("??/*"):
            path.unlink()
        self.accepted, self.claims, self.lapsed, self.effects = {}, [], set(), Counter()
        return self

    def stored(self):
        return {path.name for path in self._blobs.glob("??/*")}

    def accept(self, lane, data=b"image", key=""):
        content = Content.of(data)
        order = Order(Ticket("test"), WORK, lane, blobs=[content.key])
        hold = self.references.stage([content])
        [id] = self.ledger.accept([order], Repeatable(key), Transaction(), hold)
        self.accepted.setdefault(id, content.key)
        return id

    def abandon(self, data):
        """A gateway that dies between writing a blob and opening its job."""
        self.references.stage([Content.of(data)], seconds=1e-6)

    def claim(self, queue, most):
        token = new_id()
        ids = [job.id for job in self.ledger.claim(queue, token, most)[1]]
        if ids:
            self.claims.append((queue, token, ids))
        return ids

    def commit(self, choice, to, check_fails=False):
        if not self.claims:
            return
        queue, token, ids = self.claims.pop(choice % len(self.claims))
        moves = {id: Move(to, b"{}") for id in ids}
        for id, move in moves.items():
            move.transaction.expect("nothing", "here", "something" if check_fails else None)
            move.transaction.do("HINCRBY", "effects", id, 1)
            move.transaction.do("own", id, move.transaction.put(id.encode()))
        hold = self.references.stage([c for m in moves.values() for c in m.transaction.contents])
        assert self.ledger.commit(queue, token, moves, hold) == (token not in self.lapsed)
        assert not self.ledger.commit(queue, token, moves), "a repeat must do nothing"
        if token not in self.lapsed and to != "back" and not check_fails:
            self.effects.update(ids)

    def lapse(self, choice):
        if self.claims:
            queue, token, _ = self.claims[choice % len(self.claims)]
            self.redis.zadd(f"sia:leases:{queue}", {token: 0}, xx=True)
            self.lapsed.add(token)
            self.ledger.sweep()

    def cancel(self, choice):
        if self.accepted:
            self.ledger.cancel(list(self.accepted)[choice % len(self.accepted)])

    def collect(self):
        self.ledger.sweep()
        while self.references.collect():
            pass


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with Parts(tmp_path_factory.mktemp("ledger"), needs.program("redis-server")) as parts:
        parts.start("redis")
        yield Bench(parts)


choices, images = st.integers(0, 9), st.sampled_from([b"a", b"b", b"c"])
events = st.one_of(
    st.tuples(
        st.just("accept"),
        st.sampled_from(["bulk", "interactive"]),
        images,
        st.sampled_from(["", "", "", "repeated"]),
    ),
    st.tuples(st.just("claim"), st.sampled_from(["extract", *QUEUES]), st.integers(1, 3)),
    st.tuples(
        st.just("commit"),
        choices,
        st.sampled_from(["rank", "done", "failed", "back"]),
        st.sampled_from([False, False, True]),
    ),
    st.tuples(st.just("lapse"), choices),
    st.tuples(st.just("cancel"), choices),
    st.tuples(st.just("abandon"), images),
    st.tuples(st.just("collect")),
)


@given(st.lists(events, min_size=25, max_size=60))
def test_every_accepted_job_ends_once_and_blobs_last_exactly_as_long(bench, history):
    bench.reset().redis.config_set("appendfsync", "no")  # only for speed: nothing crashes here
    for name, *arguments in history:
        getattr(bench, name)(*arguments)
        entries = bench.ledger.read(list(bench.accepted))
        assert {bench.accepted[entry.id] for entry in entries if not entry.ended} <= bench.stored()
    while bench.claims or any(bench.claim(queue, 3) for queue in QUEUES):
        bench.commit(0, "done")
    bench.collect()

    assert sorted(bench.ledger.feed(None, None, 1000)[0]) == sorted(bench.accepted)
    applied = {id.decode(): int(n) for id, n in bench.redis.hgetall("effects").items()}
    assert applied == bench.effects
    assert bench.stored() == set()
    assert {
        int(n or 0) for n in bench.redis.hmget("sia:counts", "open:bulk", "open:interactive")
    } == {0}
    assert not bench.redis.exists("sia:references", "sia:claims", "sia:holds", "sia:deleting")


def test_jobs_of_a_lapsed_batch_are_retried_singly_and_given_up_at_the_third_attempt(bench):
    bad, good = bench.reset().accept("bulk"), bench.accept("bulk")
    assert bench.claim("extract", 9) == [bad, good]
    for _ in range(ATTEMPTS - 1):
        bench.lapse(-1)
        while (ids := bench.claim("extract", 9)) != [bad]:
            assert ids == [good]
            bench.commit(-1, "done")
    bench.lapse(-1)
    assert [entry.state for entry in bench.ledger.read([bad, good])] == ["failed", "done"]


def test_attempts_are_counted_afresh_at_each_stage(bench):
    id = bench.reset().accept("bulk")
    for queue, to in (("extract", "rank"), ("rank", "done")):
        for _ in range(ATTEMPTS - 1):
            bench.claim(queue, 1)
            bench.lapse(-1)
        bench.claim(queue, 1)
        bench.commit(-1, to)
    assert bench.ledger.read([id])[0].state == "done"


def test_a_lone_interactive_job_always_goes_next(bench):
    bench.reset()
    for _ in range(10):
        bulk, _, single = map(bench.accept, ("bulk", "bulk", "interactive"))
        assert bench.claim("extract", 2) == [single]
        assert bench.claim("extract", 2)[0] == bulk


def test_a_stream_of_interactive_jobs_leaves_bulk_every_fourth_turn(bench):
    bulk = {bench.reset().accept("bulk"), *(bench.accept("bulk") for _ in range(5))}
    for _ in range(20):
        bench.accept("interactive")
    turns = [bench.claim("extract", 1)[0] in bulk for _ in range(12)]
    assert turns == [False, False, False, True] * 3


def test_data_of_a_newer_format_is_refused_by_name(bench):
    bench.reset().redis.set("sia:format", STORE_FORMAT + 1)
    refusal = f"format version {STORE_FORMAT + 1}, and this SIA reads up to version {STORE_FORMAT}"
    for command in (("up", "--port", 0), ("serve", "ranker")):
        result = run_sia(*command, **bench.parts.settings)
        [line] = result.stderr.splitlines()
        assert result.returncode == 1 and refusal in line


def test_a_redis_that_could_lose_jobs_is_noticed(bench):
    for policy, wanted in (("everysec", ["appendfsync always"]), ("always", [])):
        bench.redis.config_set("appendfsync", policy)
        assert unsafe_settings(bench.redis) == wanted
