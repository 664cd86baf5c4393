"""Who may do and see what."""

import pytest

import sia
from sia_shared.errors import Conflict, Forbidden, NotFound, Unauthorized
from sia_shared.store import schema
from tests import harness, patterns

MASTER = "a-master-key-for-tests"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    root = tmp_path_factory.mktemp("locked")
    with harness.up(root / "home", "--extractors", 1, api_key=MASTER) as system:
        system.client.learn("a", patterns.folder(root / "examples"), profile="classic")
        yield system


def client_with(system, name, role):
    system.client.catch_up("a")  # so that no earlier test's feedback changes this one's answers
    return sia.Client(system.url, system.client.create_key(name, role).token)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
)
def test_without_a_key_foreign_pages_are_refused(system, headers):
    assert system.http.get("/v1/collections", headers=headers).status_code == 403


def test_without_a_key_its_own_page_is_served(system):
    assert system.http.get("/v1/collections", headers={"Origin": system.url}).status_code == 200


def test_without_a_key_only_loopback_is_served(tmp_path):
    for command in (["up"], ["serve", "gateway"]):
        result = harness.run_sia(*command, "--host", "0.0.0.0", "--port", 0, home=tmp_path)
        assert result.returncode == 1
        assert "SIA_API_KEY" in result.stderr


def test_named_keys_need_a_gateway_that_checks_them(system):
    with pytest.raises(Conflict, match="SIA_API_KEY"):
        system.client.create_key("app")


@pytest.mark.parametrize("key", ["", "wrong", "wröng", "app.wrong"])
def test_a_missing_or_wrong_key_is_refused(locked, key):
    with pytest.raises(Unauthorized):
        sia.Client(locked.url, key).collections()


def test_a_key_is_stored_hashed_and_can_be_revoked(locked):
    token = locked.sia("keys", "create", "brief", api_key=MASTER).stdout.strip()
    client = sia.Client(locked.url, token)
    assert client.collection("a").examples == 18
    stored = str(locked.backend.store.database.rows(schema.keys.select()))
    assert "brief" in stored and token.partition(".")[2] not in stored

    locked.sia("keys", "revoke", "brief", api_key=MASTER)
    with pytest.raises(Unauthorized):
        client.collection("a")


def test_each_role_stops_where_the_next_begins(locked):
    app, curator = client_with(locked, "shop", "annotate"), client_with(locked, "desk", "curate")
    annotation = app.annotate(patterns.photo("red", 20), "a")
    for forbidden in (lambda: app.feedback(annotation.id), lambda: app.fit("a"), app.status):
        with pytest.raises(Forbidden):
            forbidden()
    assert curator.feedback(annotation.id).source == "person"
    for forbidden in (curator.keys, lambda: curator.delete_collection("a")):
        with pytest.raises(Forbidden):
            forbidden()


def test_an_app_sees_only_its_own(locked):
    one, other = client_with(locked, "one", "annotate"), client_with(locked, "other", "annotate")
    mine, theirs = (each.annotate(patterns.photo("red", 21), "a") for each in (one, other))
    [job] = one.ended_jobs().jobs
    assert job.annotation.id == mine.id != theirs.id
    for query in ("", "red"):
        assert [each.id for each in one.search(query, "a")] == [mine.id]
    for read in (other.annotation, other.mpeg7, other.preview, other.delete):
        with pytest.raises(NotFound):
            read(mine.id)
    with pytest.raises(NotFound):
        other.job(job.id)
    assert other.delete_matching(None, "a") == 1
    assert one.annotation(mine.id) == mine


def test_a_new_key_of_a_revoked_key_s_name_inherits_nothing(locked):
    old = client_with(locked, "reused", "annotate")
    theirs, [job] = old.annotate(patterns.photo("red", 22), "a"), old.ended_jobs().jobs
    locked.client.revoke_key("reused")
    new = client_with(locked, "reused", "annotate")
    for read in (
        lambda: new.annotation(theirs.id),
        lambda: new.delete(theirs.id),
        lambda: new.job(job.id),
    ):
        with pytest.raises(NotFound):
            read()
    assert (list(new.search("", "a")), new.ended_jobs().jobs) == ([], ())
    assert new.delete_matching(None, "a") == 0
    assert locked.client.annotation(theirs.id) == theirs


def test_an_app_sees_counts_of_only_its_own_photos(locked):
    token = locked.client.create_key("counting").token
    app = sia.Client(locked.url, token)
    locked.client.annotate(patterns.photo("blue", 23), "a")
    app.annotate(patterns.photo("red", 23), "a")
    for seen in (app.collection("a"), app.collections()[0]):
        assert (seen.annotations, seen.unreviewed) == (1, 1)
    assert {node.name for node in app.concepts("a") if node.annotations} == {"red"}
    assert app.total("", "a") == 1 < locked.client.total("", "a")
    metrics = locked.http.get("/metrics", headers={"Authorization": f"Bearer {token}"}).text
    assert "sia_workers" in metrics and "sia_verdicts" not in metrics and "sia_jobs" not in metrics


def test_an_app_learns_nothing_of_others_copies_of_its_photo(locked):
    first, second = (client_with(locked, name, "annotate") for name in ("first", "second"))
    photo = patterns.photo("blue", 24)
    mine = first.annotate(photo, "a", file="mine/1.jpg")

    def seen():
        queue = [each.id for each in first.search("", "a", order="review")]
        return first.count("", "a", by="folder"), first.collection("a"), first.freshness("a"), queue

    before = seen()
    locked.client.fill(second.annotate(photo, "a", file="theirs/1.jpg"), sia.Template(place=("x",)))
    assert seen() == before
    assert ([row.group for row in before[0].rows], before[3]) == ([("mine",)], [mine.id])
    assert list(first.search("", "a", since=mine.changed)) == []
    assert locked.client.count("file:*/1.jpg", "a").photos == 1
