"""What the gateway says when it cannot take a job, and what operators see meanwhile."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

import sia
from sia_shared.errors import Unavailable
from sia_shared.queue.queues import stream
from sia_shared.queue.redis import evicts
from tests import patterns, postgres
from tests.durability.conftest import KEY, LEASE
from tests.durability.test_recovery import assert_done_once, in_hand, release
from tests.harness import environment, eventually


def metrics(parts):
    families = text_string_to_metric_families(parts.http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {(s.name, *(s.labels[name] for name in sorted(s.labels))): s.value for s in samples}


def health(parts, service):
    command = [sys.executable, "-m", "sia_shared.queue.health", service]
    env = environment(**parts.settings)
    return subprocess.run(command, env=env, capture_output=True, text=True)


def assert_refused(response, status, cause):
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert response.headers["Retry-After"].isdecimal()
    assert response.headers["Content-Type"] == "application/problem+json"


def test_a_full_bulk_lane_refuses_bulk_and_lets_a_single_upload_pass(parts, tmp_path):
    first = in_hand(parts, "waits at the head")
    backlog = parts.submit(*(f"backlog {n}" for n in range(399)))
    assert_refused(parts.post("one more", lane="bulk"), 429, "SIA_MAX_BACKLOG")
    single = parts.post("a person's").json()["id"]
    seen = metrics(parts)
    assert seen["sia_backlog_jobs", "bulk", "extract"] == 399
    assert seen["sia_backlog_jobs", "interactive", "extract"] == 1
    assert seen["sia_running_jobs", "extract"] == 1
    assert seen["sia_oldest_job_seconds", "extract"] > 0

    with ThreadPoolExecutor() as pool, sia.Client(parts.url, KEY, patience=0.1) as impatient:
        waiting = pool.submit(list, impatient.annotate_many(patterns.folder(tmp_path), "stripes"))
        time.sleep(1)
        release(parts, "waits at the head")
        assert [outcome.error for outcome in waiting.result()] == [None] * 18
    assert_done_once(parts, [first, single, *backlog])
    feed = parts.feed()
    assert feed.index(single) < feed.index(backlog[200])


def test_metrics_count_jobs_verdicts_and_latency(parts):
    before = metrics(parts)
    [job] = parts.ended([parts.post("counted").json()["id"]])
    parts.ended([parts.post("no image", b"text").json()["id"]])
    change = {name: value - before[name] for name, value in metrics(parts).items()}
    assert change["sia_jobs_total", "done"] == change["sia_jobs_total", "failed"] == 1
    assert change["sia_verdicts_total", job["annotation"]["verdict"]] == 1
    assert change["sia_job_seconds_count", "interactive"] == 2
    assert change["sia_job_seconds_sum", "interactive"] > 0


def test_uploads_and_reads_go_on_while_redis_is_down(parts):
    parts.kill("redis")
    accepted = parts.post("while down")
    assert (accepted.status_code, accepted.json()["state"]) == (202, "queued")
    assert parts.client.collection("stripes").examples == 18
    assert_refused(parts.http.get("/readyz"), 503, "Redis")
    assert parts.http.get("/healthz").is_success
    assert "Redis cannot be reached" in health(parts, "ranker").stderr
    parts.start("redis")
    assert_done_once(parts, [accepted.json()["id"]])


def test_nothing_is_accepted_or_failed_while_the_database_is_down(parts, request):
    if not parts.settings["database_url"]:
        pytest.skip("SQLite has no server")
    server, held = request.getfixturevalue("postgres"), in_hand(parts, "waits for the database")
    server.kill()
    try:
        release(parts, "waits for the database")
        assert_refused(parts.post("while down"), 503, "the database cannot be used")
        assert_refused(parts.http.get("/readyz"), 503, "the database cannot be used")
        with sia.Client(parts.url, KEY, patience=0.1) as impatient, pytest.raises(Unavailable):
            impatient.collections()
        time.sleep(1.2 * LEASE)
    finally:
        server.start()
    assert parts.client.annotate(patterns.photo("blue", 100), "stripes").concept.name == "blue"
    assert_done_once(parts, [held])


def test_nothing_is_lost_or_failed_while_redis_is_out_of_memory(parts):
    parts.signal("annotator", signal.SIGSTOP)
    ids = parts.submit("ranked before memory ran out")
    eventually(lambda: parts.redis.xlen(stream("annotate", "bulk")))
    ids.append(in_hand(parts, "waits for memory"))
    parts.redis.config_set("maxmemory", 1)
    try:
        parts.signal("annotator", signal.SIGCONT)
        ids += parts.submit("while full")
        time.sleep(1.5 * LEASE)
    finally:
        parts.redis.config_set("maxmemory", 0)
    release(parts, "waits for memory")
    assert_done_once(parts, ids)


def test_a_redis_that_drops_keys_when_full_is_noticed(parts):
    for policy, expected in (("allkeys-lru", True), ("noeviction", False)):
        parts.redis.config_set("maxmemory-policy", policy)
        assert evicts(parts.backend.queues.redis) == expected


def test_readiness_notices_a_worker_that_is_alive_but_takes_no_work(parts):
    assert health(parts, "ranker").returncode == 0
    parts.running["ranker"].send_signal(signal.SIGSTOP)  # its pool lives on, and gets no message
    try:
        ids = parts.submit("stalled")
        eventually(lambda: "rank has stalled" in parts.http.get("/readyz").text)
        assert "rank has stalled" in health(parts, "ranker").stderr
    finally:
        parts.signal("ranker", signal.SIGCONT)
    assert_done_once(parts, ids)


def test_readiness_notices_a_stage_without_workers(parts):
    parts.signal("annotator", signal.SIGSTOP)
    try:
        eventually(lambda: "annotate has no worker" in parts.http.get("/readyz").text)
        assert "has no worker on this host" in health(parts, "annotator").stderr
    finally:
        parts.signal("annotator", signal.SIGCONT)


def test_logs_are_json_with_the_job_id_and_no_secret(parts):
    token = parts.client.create_key("logged").token
    parts.http.get("/v1/jobs", headers={"Authorization": f"Bearer {token}x"})
    parts.kill("redis")
    parts.http.get("/v1/jobs", headers={"Authorization": f"Bearer {token}"})
    eventually(lambda: "onnection" in parts.log("ranker"))
    parts.start("redis")
    [job] = parts.ended(parts.submit("raises an error"))
    assert "ZeroDivisionError" in job["error"]["detail"]
    [record] = [each for each in parts.records("extractor") if each.get("job") == job["id"]]
    assert "ZeroDivisionError" in record["exception"]
    secrets = KEY, token, parts.PASSWORD, postgres.PASSWORD
    for service in ("gateway", "extractor", "ranker", "annotator"):
        assert {record["service"] for record in parts.records(service)} <= {service}
        assert not any(secret in parts.log(service) for secret in secrets)
