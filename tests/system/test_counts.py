"""Stored answers keep up with their collection, and photos are counted once."""

import csv
import hashlib
import io

import pytest
from PIL import Image

import sia
from sia.cli.picking import picked
from sia_shared.errors import BadInput, Conflict
from tests import harness, patterns


def send(system, name, concept, numbers):
    photos = {f"{concept}/{n}.jpg": patterns.photo(concept, n) for n in numbers}
    return [system.client.annotate(photo, name, file=file) for file, photo in photos.items()]


def taken_in(photo, date):
    """The same JPEG with another date, as a photo manager would write it."""
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = f"{date}:01 12:00:00"
    block = exif.tobytes()
    return photo[:2] + b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block + photo[2:]


def test_answers_follow_what_is_taught_and_say_which_changed(system, stripes, tmp_path):
    client = system.client
    golds, blues = (send(system, stripes, each, range(20, 23)) for each in ("gold", "blue"))
    rejected = client.feedback(golds[0], "red", relevant=False)
    client.catch_up(stripes)
    since = max(each.changed for each in client.search("", stripes))
    client.learn(stripes, patterns.folder(tmp_path / "examples", concepts=["gold"]))

    harness.eventually(lambda: client.freshness(stripes).current)
    queue = {each.id: each for each in client.search("", stripes, order="review", wait=False)}
    assert [queue[each.id].concept.name for each in golds] == ["gold"] * 3
    assert queue[rejected.id].rejected == rejected.rejected
    assert [each.id for each in client.search("", stripes, since=since)] == [e.id for e in golds]
    assert (
        client.annotate(patterns.photo("blue", 20), stripes, file="blue/20.jpg")
        == queue[blues[0].id]
    )

    result = system.sia("search", "-c", stripes, "--since", since.isoformat(), "--limit", 2)
    revision = client.collection(stripes).revision
    assert result.stderr.splitlines()[-1] == f"The first 2 of 3 annotations, at revision {revision}"


def test_an_export_a_count_and_the_queue_wait_for_the_new_concept(system, stripes, tmp_path):
    path = f"/v1/collections/{stripes}"
    [seen, *_] = send(system, stripes, "blue", [20]) + send(system, stripes, "gold", range(20, 23))
    system.client.learn(stripes, patterns.folder(tmp_path / "examples", concepts=["gold"]))
    assert len(system.http.get(f"{path}/annotations?q=gold&format=jsonl").text.splitlines()) == 3

    system.client.forget_concept(stripes, "gold")
    assert system.http.get(f"{path}/counts?q=gold").json()["photos"] == 0

    system.client.forget_concept(stripes, "green")
    queue = system.http.get(f"{path}/annotations?order=review", headers={"Prefer": "wait=120"})
    revisions = {each["revision"] for each in queue.json()["annotations"]}
    assert revisions == {system.client.collection(stripes).revision} != {seen.revision}


def test_confirming_means_the_answer_that_was_seen(system, stripes):
    [seen] = send(system, stripes, "red", [20])
    alike = system.client.annotate(patterns.resaved(patterns.photo("red", 20)), stripes)
    system.client.feedback(alike, "blue")
    system.client.catch_up(stripes)
    assert system.http.get(f"/v1/annotations/{seen.id}").json()["concept"]["name"] == "blue"
    assert system.client.feedback(seen.id).concept.name == "red"


def test_a_photo_that_cannot_be_answered_again_is_named_and_stops_no_other(system, stripes):
    client, [lost, kept] = system.client, send(system, stripes, "red", [940, 941])
    system.backend.store.blobs.delete(hashlib.sha256(patterns.photo("red", 940)).hexdigest())
    client.fit(stripes, "fast")
    with pytest.raises(Conflict, match=rf"red/940\.jpg.*delete annotation {lost.id}"):
        client.count("", stripes)
    assert client.annotation(kept.id).revision > kept.revision
    assert client.count("", stripes, wait=False).behind == 1
    client.delete(lost.id)
    assert client.count("", stripes).photos == 1


def test_copies_count_once_and_share_what_was_said(system, stripes):
    client, photo = system.client, patterns.photo("red", 20)
    client.annotate(patterns.photo("blue", 20), stripes, file="north/1.jpg")
    first = client.annotate(taken_in(photo, "2001:01"), stripes, file="north/1.jpg")
    client.annotate(taken_in(photo, "2024:05"), stripes, file="north/1.jpg")
    client.annotate(taken_in(photo, "2024:05"), stripes, file="south/renamed.jpg")
    assert (client.total("", stripes), client.collection(stripes).unreviewed) == (4, 2)

    corrected = system.sia("correct", "north/1.jpg", "red", "-c", stripes)
    assert "2 different pictures were sent as north/1.jpg. This is the newest" in corrected.stderr
    later = client.annotate(photo, stripes, file="later.jpg")
    assert (later.source, client.collection(stripes).examples) == ("person", 19)
    assert min(each.distance for each in later.explanation.examples) > 0
    client.delete(later)

    printed = system.sia(
        "count", "-c", stripes, "--by", "concept,month", "--by", "folder", "-f", "csv"
    )
    revision = str(client.collection(stripes).revision)
    assert list(csv.reader(io.StringIO(printed.stdout))) == [
        ["concept", "month", "folder", "photos", "revision"],
        ["blue", "", "north", "1", revision],
        ["red", "2024-05", "south", "1", revision],
    ]
    assert printed.stderr.splitlines()[-1] == f"2 photos, at revision {revision}"
    with pytest.raises(BadInput, match="cannot count by 'week'"):
        client.count("", stripes, by="week")

    [drawn] = client.draw_audit(stripes, 9).photos
    client.check(stripes, [sia.Check(id=drawn.id, concepts={"concept": ("green",)})])
    table = system.sia("count", "-c", stripes, "--by", "concept").stdout
    assert [line.split() for line in table.splitlines()] == [
        ["Concept", "Photos", "Estimate", "Low", "High"],
        ["blue", "1", "0", "0", "0"],
        ["green", "0", "1", "1", "1"],
        ["red", "1", "1", "1", "1"],
    ]

    client.undo(client.annotation(first.id))
    assert client.total("source:person", stripes, wait=False) == 0
    assert client.collection(stripes).examples == 18


def test_a_photo_is_corrected_by_its_path_and_counted_under_a_moved_concept(
    system, stripes, tmp_path
):
    client, examples = system.client, tmp_path / "examples"
    uploads = patterns.folder(tmp_path / "uploads", [40], ["red"])
    list(client.annotate_many(uploads, stripes))
    other = patterns.folder(tmp_path / "other", [41], ["red"]) / "red"
    (other / "41.jpg").rename(other / "40.jpg")
    with pytest.raises(BadInput, match="no annotations"):
        picked(client, str(other / "40.jpg"), stripes)
    client.feedback(picked(client, str(uploads / "red" / "40.jpg"), stripes), "blue")
    (examples / "cool").mkdir()
    (examples / "blue").rename(examples / "cool" / "blue")
    client.learn(stripes, examples)
    assert [row.group for row in client.count("", stripes, by="concept").rows] == [("blue",)]
