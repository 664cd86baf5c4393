"""Workers and Redis die, hang and stop, and every accepted job still ends once."""

import signal
import time

import psutil

from tests.durability.conftest import LEASE
from tests.durability.parts import alive
from tests.harness import eventually


def visits(parts, file):
    path = parts.folder / file
    return path.read_text().split() if path.exists() else []


def in_hand(parts, file):
    """The id of a job that the extractor has begun, and holds until it is released."""
    [id] = parts.submit(file)
    eventually(lambda: visits(parts, file))
    return id


def release(parts, file):
    (parts.folder / f"{file} released").touch()


def assert_done_once(parts, ids):
    assert {job["annotation"]["concept"]["name"] for job in parts.ended(ids)} == {"red"}
    feed = parts.feed()
    assert {feed.count(id) for id in ids} == {1}


def assert_fails_alone(parts, file):
    before, bad, *after = parts.submit(f"before {file}", file, *(f"{n} {file}" for n in range(6)))
    [job] = parts.ended([bad])
    assert job["state"] == "failed"
    assert "stopped or hung its worker 3 times" in job["error"]["detail"]
    assert len(visits(parts, file)) == 3
    assert_done_once(parts, [before, *after])


def test_work_held_by_a_killed_worker_is_taken_up_again(parts):
    id = in_hand(parts, "waits to be killed")
    parts.kill("extractor")
    release(parts, "waits to be killed")
    parts.start("extractor")
    assert_done_once(parts, [id])
    assert any(record.get("job") == id for record in parts.records("gateway"))


def test_a_worker_that_wakes_after_its_lease_cannot_commit(parts):
    id = in_hand(parts, "waits frozen")
    parts.signal("extractor", signal.SIGSTOP)
    release(parts, "waits frozen")
    parts.start("extractor-2")
    parts.ended([id])
    parts.kill("extractor-2")
    parts.signal("extractor", signal.SIGCONT)
    lapsed = {"message": "the lease had lapsed", "job": id}.items()
    eventually(lambda: any(lapsed <= record.items() for record in parts.records("extractor")))
    assert_done_once(parts, [id, *parts.submit("after the thaw")])


def test_an_image_that_kills_its_worker_fails_alone(parts):
    assert_fails_alone(parts, "kills it")


def test_an_image_that_hangs_its_worker_fails_alone(parts):
    parts.kill("extractor")
    parts.start("extractor", quick_seconds=2.5)
    assert_fails_alone(parts, "hangs it")
    parts.kill("extractor")


def test_slow_healthy_work_outlives_its_lease(parts):
    id = in_hand(parts, "waits long")
    retaken = parts.retaken()
    time.sleep(1.7 * LEASE)
    assert parts.http.get("/readyz").is_success
    release(parts, "waits long")
    assert_done_once(parts, [id])
    assert (parts.retaken(), len(visits(parts, "waits long"))) == (retaken, 1)


def test_work_in_hand_while_redis_loses_everything_ends_once_and_costs_no_attempt(parts):
    id, retaken = in_hand(parts, "waits for Redis"), parts.retaken()
    queued = parts.submit("queued when Redis went")
    parts.kill("redis")
    time.sleep(1.2 * LEASE)
    parts.start("redis")
    time.sleep(0.5 * LEASE)
    release(parts, "waits for Redis")
    assert_done_once(parts, [id, *queued])
    assert parts.retaken() == retaken


def test_a_replica_that_is_behind_can_take_over(parts):
    """It has jobs that have ended since, and lacks those accepted since."""
    early = [in_hand(parts, "waits for a copy"), *parts.submit("in the copy")]
    copy = {key: parts.redis.dump(key) for key in parts.redis.keys("sia:*")}
    release(parts, "waits for a copy")
    parts.ended(early)
    late = [in_hand(parts, "waits for the failover"), *parts.submit("not in the copy")]
    failover = parts.redis.pipeline().delete(*parts.redis.keys("sia:*"))
    for key, value in copy.items():
        if value:
            failover.restore(key, 0, value, replace=True)
    failover.execute()
    release(parts, "waits for the failover")
    assert_done_once(parts, early + late)


def test_sigterm_finishes_the_work_in_hand(parts):
    id, retaken = in_hand(parts, "waits through sigterm"), parts.retaken()
    extractor = parts.running["extractor"]
    family = psutil.Process(extractor.pid).children(recursive=True)
    extractor.terminate()
    eventually(lambda: not all(map(alive, family)))  # the idle slow worker goes first
    release(parts, "waits through sigterm")
    assert extractor.wait(60) == 0
    assert not any(map(alive, family))
    parts.kill("extractor")
    assert_done_once(parts, [id])
    assert parts.retaken() == retaken
    assert parts.records("extractor"), "every line is JSON, Celery's farewell included"


def test_a_service_whose_slow_worker_dies_exits_as_a_failure_to_be_restarted(parts):
    ranker = parts.running["ranker"]
    slow, _ = [child for child in psutil.Process(ranker.pid).children() if child.children()]
    slow.kill()
    assert ranker.wait(60) == 1
    parts.kill("ranker")


def test_saturated_workers_resume_after_redis_restarts(parts):
    workers = [parts.running[name] for name in ("extractor", "ranker", "annotator")]
    for round in range(2):
        ids = parts.submit(*(f"restart {round} {n}" for n in range(300)))
        parts.ended(ids[:1])
        parts.kill("redis")
        time.sleep(0.5 * round)
        parts.start("redis")
        assert_done_once(parts, ids)
    assert [worker.poll() for worker in workers] == [None] * 3
