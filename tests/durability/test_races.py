"""Requests that cross each other, or wait behind a paused worker, still do what each one said."""

import hashlib
import json
import signal
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

import sia
from tests import patterns
from tests.durability.conftest import KEY
from tests.durability.test_recovery import release, visits
from tests.harness import eventually


@contextmanager
def paused(parts, service):
    with parts.backend.store.writing():  # so that it is not stopped while it has SQLite's lock
        parts.signal(service, signal.SIGSTOP)
    try:
        yield
    finally:
        parts.signal(service, signal.SIGCONT)


def test_a_repeated_lookup_gives_each_photo_its_own_job(parts, learned):
    photos = {f"{n}.jpg": patterns.photo("red", 100 + n) for n in range(4)}
    ids = [parts.client.annotate(photo, learned, file=file).id for file, photo in photos.items()]
    store, collection = parts.backend.store, parts.backend.store.collections.get(learned)
    body = [{"file": f, "sha256": hashlib.sha256(p).hexdigest()} for f, p in photos.items()]

    def look():
        path, key = f"/v1/collections/{learned}/annotations/lookup", {"Idempotency-Key": learned}
        return parts.http.post(path, json=body, headers=key).json()

    with paused(parts, "ranker"):
        with store.writing() as transaction:
            revision = store.collections.revise(transaction, collection)
        first = [found["job"]["id"] for found in look()]
        with store.writing() as transaction:
            old = store.annotations.read(ids[:1], vectors=True)
            renewed = [replace(old[ids[0]], revision=revision)]
            store.annotations.save_answers(transaction, collection, renewed, old)
        current, *older = look()
    assert current["annotation"]["file"] == "0.jpg"
    assert [(each["job"]["id"], each["job"]["file"]) for each in older] == [
        *zip(first, photos, strict=True)
    ][1:]


def test_feedback_and_its_undo_count_in_order_while_the_annotator_is_paused(parts, learned):
    id = parts.client.annotate(patterns.photo("red", 100), learned).id
    path = f"/v1/annotations/{id}/feedback"
    with paused(parts, "annotator"):
        sent = [parts.http.post(path, json={"concept": "blue"}), parts.http.delete(path)]
    assert {job["state"] for job in parts.ended([each.json()["id"] for each in sent])} == {"done"}
    after = parts.client.annotation(id)
    assert (after.source, after.concept.name) == ("machine", "red")
    assert parts.client.collection(learned).examples == 18


def test_work_for_a_deleted_collection_never_reaches_a_new_one_of_its_name(parts, learned):
    path, held = f"/v1/collections/{learned}", f"waits for {learned}"
    photo = patterns.photo("gold", 1)
    upload = parts.http.post(f"{path}/annotations", params={"file": held}, content=photo)
    eventually(lambda: visits(parts, held))
    example = parts.http.post(f"{path}/examples", params={"file": "gold/1.jpg"}, content=photo)
    parts.client.delete_collection(learned)
    parts.client.load_ontology(learned, b"concept,parent\nthing,\nstone,thing\n")
    release(parts, held)
    for job in parts.ended([upload.json()["id"], example.json()["id"]]):
        assert job["error"]["detail"] == "the collection has been deleted"
    new = parts.client.collection(learned)
    assert (new.examples, new.annotations) == (0, 0)


def test_an_edit_of_what_a_colleague_has_changed_since_is_refused(parts, learned):
    ours, photo = parts.client, patterns.photo("red", 100)
    seen = ours.annotate(photo, learned)
    path = f"/v1/annotations/{seen.id}"
    tag = parts.http.get(path).headers["ETag"]
    with sia.Client(parts.url, KEY) as colleague:
        theirs = colleague.fill(seen.id, sia.Template(place=("shelf",)))
    for edit in (
        lambda: ours.fill(seen.id, sia.Template(place=("floor",))),
        lambda: ours.feedback(seen.id),
        lambda: ours.undo(seen.id),
        lambda: ours.draw(seen.id, (10, 10, 50, 50)),
        lambda: ours.name_concept("new", [seen.id], learned),
        lambda: ours.delete(seen.id),
    ):
        with pytest.raises(sia.Changed, match="someone has edited"):
            edit()
    assert parts.http.put(f"{path}/template", json={}, headers={"If-Match": tag}).status_code == 412
    assert ours.annotation(seen.id) == theirs
    assert ours.feedback(seen.id).template == theirs.template
    with pytest.raises(sia.Changed):
        ours.undo(seen)


def test_a_repeat_of_an_edit_is_not_taken_for_a_colleague_s(parts, learned):
    id = parts.client.annotate(patterns.photo("red", 100), learned).id
    headers = {"If-Match": '"0"', "Idempotency-Key": learned}
    path = f"/v1/annotations/{id}/feedback"
    first, again = (parts.http.post(path, json={}, headers=headers).json() for _ in range(2))
    assert (again["id"], again["annotation"]["version"]) == (first["id"], 1)


def test_an_export_stays_at_its_revision_whatever_is_taught_meanwhile(parts, learned):
    store, photo = parts.backend.store, patterns.photo("gold", 1)
    model = store.annotations.get(parts.client.annotate(photo, learned).id, vectors=True)
    pages = [replace(model.image, page=number) for number in range(2, 1202)]
    more = [replace(model, id=f"{learned}-{each.page}", image=each) for each in pages]
    with store.writing() as transaction:
        locked = store.collections.lock(transaction, store.collections.get(learned).id)
        store.annotations.save(transaction, locked, more, {})
    path = f"/v1/collections/{learned}/annotations"
    with parts.http.stream("GET", path, params={"format": "jsonl"}) as response:
        parts.client.name_concept("gold", [more[-1].id], learned)
        found = [json.loads(line) for line in response.iter_lines()]
    assert (len(found), response.headers["SIA-Revision"]) == (1201, str(locked.revision))
    assert {(each["revision"], each["source"]) for each in found} == {(locked.revision, "machine")}

    # They all catch up unasked, although the gateway restarts and Redis loses everything.
    eventually(lambda: parts.client.freshness(learned).behind < 1201)
    for name in ("gateway", "redis"):
        parts.kill(name)
    parts.start_all()
    eventually(lambda: parts.client.freshness(learned).current, 120)
    assert parts.client.total("gold source:machine", learned, wait=False) == 1200
