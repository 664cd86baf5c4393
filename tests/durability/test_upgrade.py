"""A format-1 system that was stopped in mid-work goes on in this one.

`busy.tar.gz` is a data folder that version 0.1.0 left while its workers were paused. Its
`known.json` has a key's token, a cursor of the feed, and the ids of the jobs that were waiting.
"""

import hashlib
import json
from contextlib import nullcontext

import pytest

import sia
from sia.system import redis
from sia_shared.errors import Conflict, NotFound
from sia_shared.queue.redis import connect
from sia_shared.settings import DAY, Settings
from sia_shared.store.collections import StoredCollection
from sia_shared.store.migrating import migrate
from sia_shared.upgrade import upgrade
from sia_shared.upgrade.reader import Format1
from sia_shared.versions import STORE_FORMAT
from tests import harness, patterns
from tests.durability.parts import Parts
from tests.system.test_formats import FORMATS, unpack_home

LASTING = {"api_key": "any", "job_seconds": 36_500 * DAY}


class Outside(Parts):
    redis_options = ("--appendonly", "yes")


@pytest.fixture
def home(tmp_path):
    return unpack_home(FORMATS[0], tmp_path, "busy")


@pytest.fixture
def outside(home, new_database):
    """The same data, in a Redis of the operator's own."""
    (home / "redis" / "appendonlydir").replace(home / "appendonlydir")
    with Outside(home, database_url=new_database(), **LASTING) as parts:
        parts.start("redis")
        migrate(parts.backend.store.database)
        yield parts


def upgraded(parts, advance=lambda: None, **options):
    old, store = Format1(parts.redis), parts.backend.store
    upgrade(old, store, lambda _: nullcontext(advance), **options)
    return [each.name for each in store.collections.all()]


def assert_goes_on(home, url, client, http):
    known = json.loads((home / "known.json").read_text())
    waiting = known["waiting"].values()
    jobs = http.get("/v1/jobs", params={"id": list(waiting)}, headers={"Prefer": "wait=120"})
    assert [job["state"] for job in jobs.json()["jobs"]] == ["done"] * 12
    first, _, *later = (job.id for job in client.ended_jobs(known["cursor"]).jobs)
    assert (first, sorted(later)) == (known["ended"], sorted(waiting))

    assert {each.name: each.examples for each in client.collections()} == {
        "stripes": 11,
        "imported": 2,
    }
    found = {each.file: each for each in client.search("", "stripes")}
    assert [*found][:4] == ["corrected", "undone", "described", "own"]
    answers = [found[file].candidates[0].name for file in ("ranked", "extracted", "uploaded")]
    assert (len(found), answers) == (7, ["red", "green", "blue"])
    assert (found["corrected"].source, found["undone"].source) == ("person", "machine")
    assert found["described"].template.place == ("shelf",)
    assert client.preview(found["corrected"].id, "thumbnail")

    with sia.Client(url, known["token"]) as app:
        assert [each.file for each in app.search("", "stripes")] == ["own", "uploaded"]
        assert [job.file for job in app.ended_jobs().jobs] == ["own", "uploaded"]
    repeat = http.post(
        "/v1/collections/stripes/annotations?file=own",
        content=patterns.photo("green", 20),
        headers={"Authorization": f"Bearer {known['token']}", "Idempotency-Key": "first"},
    )
    assert repeat.json()["id"] == known["ended"]
    purged = hashlib.sha256(patterns.photo("red", 13)).hexdigest()
    harness.eventually(lambda: purged not in harness.stored_blobs(home))


def test_a_data_folder_is_upgraded_and_then_closed_to_the_earlier_version(home):
    with harness.up(home, "--extractors", 1, **LASTING) as system:
        assert_goes_on(home, system.url, system.client, system.http)
    assert "Moving the stored data" in (home / "up.log").read_text()
    assert not (home / "redis" / "appendonlydir").exists()
    # As the earlier version would start it, which leaves files that look like its data again.
    with redis.Private(Settings(home=home), home / "redis", [], old_data=True) as earlier:
        assert connect(earlier.settings).get("sia:format") == b"%d" % STORE_FORMAT
    assert "stripes" in harness.run_sia("collections", home=home).stdout


def test_an_outside_redis_is_upgraded_by_whichever_service_starts_first(outside):
    outside.start_all()
    assert_goes_on(outside.folder, outside.url, outside.client, outside.http)
    kinds = {key.split(b":")[1] for key in outside.redis.keys("sia:*")}
    assert kinds <= {b"database", b"format", b"queue", b"flying", b"live", b"moving"}


def test_an_interrupted_upgrade_changes_nothing_and_can_be_repeated(outside):
    def everything():
        return {key: outside.redis.type(key) for key in outside.redis.keys("sia:*")}

    before, steps = everything(), iter(range(20))
    with pytest.raises(StopIteration):
        upgraded(outside, advance=lambda: next(steps))
    assert (everything(), outside.redis.get("sia:format")) == (before, b"1")
    assert outside.backend.store.keys.all() == outside.backend.store.collections.all() == []
    assert upgraded(outside, keep_old=True) == ["stripes"]
    assert before.items() <= everything().items()
    assert upgraded(outside, advance=pytest.fail) == ["stripes"]
    assert not outside.redis.exists("sia:annotations")


def test_a_database_that_is_in_use_is_not_upgraded_into(outside):
    with outside.backend.store.writing() as transaction:
        outside.backend.store.collections.create(transaction, StoredCollection(name="new"))
    with pytest.raises(Conflict, match="is in use already"):
        upgraded(outside)
    assert outside.redis.exists("sia:annotations")


def test_a_blob_store_that_lacks_a_taxonomy_stops_the_upgrade_by_name(outside):
    outside.backend.store.blobs.delete(outside.redis.hget("sia:c:stripes", "taxonomy").decode())
    with pytest.raises(NotFound, match="lacks the taxonomy of stripes"):
        upgraded(outside)
    assert outside.redis.get("sia:format") == b"1"
