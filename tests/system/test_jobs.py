"""Repeats, the feed, cancelling, and what is deleted when."""

import hashlib

import pytest

from sia_shared.errors import Conflict, Gone, NotFound
from sia_shared.store import schema
from tests import harness, patterns

WAIT = {"Prefer": "wait=60"}


def digest(content):
    return hashlib.sha256(content).hexdigest()


def test_a_repeated_key_gets_the_first_job_and_another_body_is_refused(system, stripes):
    def send(number):
        path, key = f"/v1/collections/{stripes}/annotations", {"Idempotency-Key": stripes}
        return system.http.post(path, content=patterns.photo("red", number), headers=key)

    assert send(1).json()["id"] == send(1).json()["id"]
    assert send(2).status_code == 422


def test_the_feed_lists_each_ended_job_once(system, stripes):
    cursor = harness.end_of_feed(system)
    files = [("files", (f"{n}.jpg", patterns.photo("red", n))) for n in range(25)]
    sent = system.http.post(f"/v1/collections/{stripes}/annotations", files=files, headers=WAIT)
    seen = []
    while (page := system.http.get("/v1/jobs", params={"after": cursor, "limit": 10}).json())[
        "jobs"
    ]:
        seen, cursor = seen + page["jobs"], page["cursor"]
    assert sorted(job["id"] for job in seen) == sorted(job["id"] for job in sent.json()["jobs"])
    assert all(job["annotation"]["file"] == job["file"] for job in seen)
    assert page["cursor"] == cursor


def test_a_queued_job_can_be_cancelled_and_an_ended_one_cannot(system, stripes):
    files = [("files", (f"{n}.jpg", patterns.photo("red", 1))) for n in range(1000)]
    jobs = system.http.post(f"/v1/collections/{stripes}/annotations", files=files).json()["jobs"]
    assert system.client.cancel(jobs[-1]["id"]).state == "cancelled"

    harness.eventually(lambda: system.client.collection(stripes).annotations == 999)
    assert system.client.job(jobs[-1]["id"]).state == "cancelled"
    with pytest.raises(Conflict):
        system.client.cancel(jobs[0]["id"])


def test_jobs_expire_but_their_annotations_stay(tmp_path):
    with harness.up(tmp_path / "home", "--extractors", 1, job_seconds=3) as system:
        system.client.learn("a", patterns.folder(tmp_path / "examples"), profile="classic")
        cursor = harness.end_of_feed(system)
        path, photo = "/v1/collections/a/annotations", patterns.photo("red", 9)
        job = system.http.post(path, content=photo, headers=WAIT).json()

        harness.eventually(lambda: system.http.get(f"/v1/jobs/{job['id']}").status_code == 404)
        assert system.client.annotation(job["annotation"]["id"]).concept.name == "red"
        with pytest.raises(Gone):
            system.client.ended_jobs(cursor)
        assert system.client.ended_jobs(system.client.ended_jobs().cursor).jobs == ()


def test_an_image_is_kept_until_nothing_refers_to_it(system, stripes):
    photo = patterns.photo("red", 900)
    first, second = (system.client.annotate(photo, stripes, file=file) for file in "ab")
    preview = system.client.preview(first.id, "thumbnail")
    assert {digest(photo), digest(preview)} <= system.blobs()

    system.client.delete(first.id)
    with pytest.raises(NotFound):
        system.client.annotation(first.id)
    assert system.client.preview(second.id)

    assert system.client.delete_matching("file:b", stripes) == 1
    harness.eventually(lambda: not {digest(photo), digest(preview)} & system.blobs())


def test_deleting_everything_takes_saying_so(system, stripes):
    assert system.http.delete(f"/v1/collections/{stripes}/annotations").status_code == 422


def test_a_retention_period_deletes_old_annotations(system, stripes):
    system.client.annotate(patterns.photo("red", 901), stripes)
    assert system.client.collection(stripes).settings.retention_days is None
    system.client.configure(stripes, retention_days=1e-6)
    harness.eventually(lambda: system.client.collection(stripes).annotations == 0)


def test_a_deleted_collection_leaves_nothing_behind(system, name, tmp_path):
    folder = patterns.folder(tmp_path / "examples", range(910, 913))
    photos = {digest(path.read_bytes()) for path in folder.rglob("*.jpg")}
    system.client.learn(name, folder, profile="classic")
    annotation = system.client.annotate(upload := patterns.photo("red", 914), name)
    system.client.feedback(annotation.id, "blue")
    store = system.backend.store
    stored = store.collections.get(name)

    system.client.delete_collection(name)
    assert name not in [each.name for each in system.client.collections()]
    harness.eventually(lambda: not {digest(upload), *photos, stored.snapshot} & system.blobs())
    for table in schema.metadata.tables.values():
        if "image" in table.c:
            assert not store.database.rows(
                table.select().where(table.c.image.between(*stored.numbers))
            )
        elif "collection" in table.c and table is not schema.jobs:
            assert not store.database.rows(table.select().filter_by(collection=stored.id))
    with pytest.raises(NotFound):
        system.client.annotation(annotation.id)
