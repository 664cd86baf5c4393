"""The promises of the queues and the store together, under any order of events."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sia_shared.blobs.content import Content
from sia_shared.domain.records import Image
from sia_shared.errors import BadInput
from sia_shared.queue import sweep
from sia_shared.queue.handling import Handling
from sia_shared.queue.queues import FLYING, GROUP
from sia_shared.queue.step import Done
from sia_shared.queue.worker import Turns
from sia_shared.store import counters, schema
from sia_shared.store.jobs import new_job
from sia_shared.store.migrating import migrate
from sia_shared.wire import messages
from tests.durability.parts import Parts
from tests.harness import stored_blobs

QUEUES = ("extract", "rank", "annotate")


def describe(message, step):
    """A step that writes nothing to the database but a blob's hold."""
    step.keep(step.store.read(message.image.blob) + b" reduced")
    return messages.RankAgain(step.job.id)


def rank(message, step):
    step.transaction.counts[f"effect {step.job.id} ranked"] += 1
    if step.job.file == "fails":
        raise BadInput("after its write, which must then not count")
    return messages.SuggestTemplate(message.annotation, ())


def conclude(_, step):
    step.transaction.counts[f"effect {step.job.id} concluded"] += 1
    return Done()


HANDLERS = {
    messages.DescribeImage: describe,
    messages.RankAgain: rank,
    messages.SuggestTemplate: conclude,
}


class Bench:
    """A gateway and workers that act only when told to."""

    def __init__(self, parts):
        self.parts, self.store, self.queues = parts, parts.backend.store, parts.backend.queues
        migrate(self.store.database)

    def reset(self):
        self.parts.redis.flushall()
        with self.store.database.writing() as transaction:
            for table in (schema.jobs, schema.counters, schema.holds, schema.deletions):
                transaction.run(table.delete())
        for blob in stored_blobs(self.parts.folder):
            self.store.blobs.delete(blob)
        self.accepted, self.leases, self.turns = {}, [], Turns()
        self.sweep = sweep.Sweep(self.parts.backend)
        return self

    def accept(self, lane, data=b"image", file="works", sent=True):
        """Without `sent`, the gateway dies after its commit."""
        content = Content.of(data)
        message = messages.DescribeImage(Image(content.key), "classic")
        job = new_job("test", message, lane=lane, file=file)
        self.store.holds.write([(job.id, content)])
        with self.store.writing() as transaction:
            self.store.jobs.open(transaction, [job])
            transaction.to_send *= sent
        self.accepted[job.id] = content.key
        return job.id

    def abandon(self, data):
        """A gateway that dies between writing a blob and opening its job."""
        self.store.holds.write([("abandoned", Content.of(data))], seconds=1e-6)

    def claim(self, queue, most):
        lease = self.queues.claim(queue, self.turns.lanes(), most)
        self.turns.took(lease)
        if lease.entries:
            self.leases.append(lease)
        return [each.job.id for each in lease.deliveries]

    def work(self, choice, passed_on=True):
        """Handle a lease, even a lapsed one. Without `passed_on`, the worker dies afterwards."""
        if self.leases:
            lease = self.leases[choice % len(self.leases)]
            handling = Handling(self.store, HANDLERS, lease.deliveries)
            handling.run(60)
            if passed_on:
                self.queues.finish(lease, handling.onward)
            else:
                self.lapse(choice)
            self.leases.remove(lease)

    def lapse(self, choice):
        if self.leases:
            lease = self.leases[choice % len(self.leases)]
            batch = self.parts.redis.pipeline()
            batch.xclaim(lease.stream, GROUP, GROUP, 0, lease.entries, idle=10**9, justid=True)
            batch.execute(raise_on_error=False)
            self.sweep.tend()

    def cancel(self, choice):
        for job in self.jobs()[choice : choice + 1]:
            with self.store.writing() as transaction:
                locked = self.store.jobs.lock(transaction, [job.cancelled()])
                self.store.jobs.advance(transaction, locked)

    def empty_redis(self):
        self.parts.redis.flushall()

    def tend(self):
        self.sweep.tend()
        self.sweep.recover()
        while self.store.holds.collect():
            pass

    def pass_time(self):
        """Longer than a worker holds a blob, and shorter than a gateway does."""
        with self.store.writing() as transaction:
            transaction.run(schema.holds.update().values(until=schema.holds.c.until - 5 * 3600))
        self.tend()

    def jobs(self):
        return self.store.jobs.read(list(self.accepted))


@pytest.fixture(scope="module")
def bench(tmp_path_factory, new_database):
    folder = tmp_path_factory.mktemp("queues")
    with (
        Parts(folder, lease_seconds=3600, database_url=new_database()) as parts,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(sweep, "SENDING_SECONDS", 0)
        parts.start("redis")
        yield Bench(parts)


choices, images = st.integers(0, 9), st.sampled_from([b"a", b"b", b"c"])
mostly = st.sampled_from([True, True, True, False])
accepts = st.tuples(
    st.just("accept"),
    st.sampled_from(["bulk", "interactive"]),
    images,
    st.sampled_from(["works", "works", "fails"]),
    mostly,
)
claims = st.tuples(st.just("claim"), st.sampled_from(QUEUES), st.integers(1, 3))
works = st.tuples(st.just("work"), choices, mostly)
mishaps = st.one_of(
    st.tuples(st.just("lapse"), choices),
    st.tuples(st.just("cancel"), choices),
    st.tuples(st.just("abandon"), images),
    st.tuples(st.sampled_from(["empty_redis", "tend", "pass_time"])),
)


@settings(max_examples=25)
@given(st.lists(st.tuples(accepts, claims, mishaps, works, claims), min_size=4, max_size=10))
def test_every_accepted_job_ends_once_and_blobs_last_exactly_as_long(bench, rounds):
    bench.reset()
    for events in rounds:
        for name, *arguments in events:
            getattr(bench, name)(*arguments)
        waiting = {bench.accepted[job.id] for job in bench.jobs() if not job.ended}
        assert waiting <= stored_blobs(bench.parts.folder)
    for _ in range(len(QUEUES) + 1):
        bench.tend()
        while [bench.claim(queue, 3) for queue in QUEUES] and bench.leases:
            bench.work(0)
    bench.pass_time()

    jobs, counts = bench.jobs(), Counter(counters.read_all(bench.store.database))
    assert sorted(job.id for job in bench.store.feed.page(None, None, 1000)[0]) == sorted(
        bench.accepted
    )
    for job in jobs:
        effects = counts[f"effect {job.id} ranked"], counts[f"effect {job.id} concluded"]
        allowed = {(1, 1)} if job.state == "done" else {(0, 0), (job.file == "works", 0)}
        assert effects in allowed
        assert job.state != "failed" or job.file == "fails" or "3 times" in job.problem.detail
    assert stored_blobs(bench.parts.folder) == set()
    assert counts["open:bulk"] == counts["open:interactive"] == bench.parts.redis.zcard(FLYING) == 0


def test_jobs_of_a_lapsed_batch_are_retried_singly_and_given_up_at_the_third_attempt(bench):
    bad, good = bench.reset().accept("bulk"), bench.accept("bulk")
    assert bench.claim("extract", 9) == [bad, good]
    for _ in range(sweep.ATTEMPTS - 1):
        bench.lapse(-1)
        while (ids := bench.claim("extract", 9)) != [bad]:
            assert ids == [good]
            bench.work(-1)
    bench.lapse(-1)
    assert [job.ended for job in bench.jobs()] == [True, False]
    assert bench.claim("rank", 9) == [good]


def test_attempts_are_counted_afresh_in_each_queue(bench):
    bench.reset().accept("bulk")
    for queue in QUEUES:
        for _ in range(sweep.ATTEMPTS - 1):
            bench.claim(queue, 1)
            bench.lapse(-1)
        bench.claim(queue, 1)
        bench.work(-1)
    assert bench.jobs()[0].state == "done"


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
