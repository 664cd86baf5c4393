"""What is broken or stuck harms as little as it can, and an operator can see it."""

import hashlib
import socket
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from sia_shared.errors import Conflict
from sia_shared.settings import MB
from sia_shared.store import schema
from tests import patterns
from tests.durability.conftest import KEY
from tests.harness import eventually, run_sia, succeeds


def status(parts):
    return run_sia("status", url=parts.url, api_key=KEY)


@contextmanager
def blocked(path):
    """Puts a file in a folder's place. A missing folder is made again by any worker that starts."""
    path.replace(away := path.with_name("away"))
    while not succeeds(lambda: path.write_text("in the way"), IsADirectoryError):
        path.rmdir()
    try:
        yield
    finally:
        path.unlink()
        away.replace(path)


def test_a_blob_store_that_cannot_be_written_shows_in_readiness_and_status(parts):
    with blocked(parts.folder / "blobs" / "incoming"):
        for response in (parts.post("lost", patterns.photo("red", 777)), parts.http.get("/readyz")):
            assert response.status_code == 503
            assert "blob store cannot be written" in response.json()["detail"]
        shown = status(parts)
        assert shown.returncode == 1
        assert "NOT ready" in shown.stdout and "blob store cannot be written" in shown.stdout
    assert parts.http.get("/readyz").is_success


def test_a_refit_that_fails_shows_until_a_fit_succeeds(parts, learned):
    store, id = parts.backend.store, parts.client.annotate(patterns.photo("red", 100), learned).id
    [broken, *_] = parts.client.examples(learned)
    with store.writing() as transaction:
        own = schema.examples.update().filter_by(collection=store.collections.get(learned).id)
        transaction.run(own.filter_by(id=broken.id).values(vectors=b"damaged"))
    parts.client.feedback(id)
    [fault] = eventually(lambda: parts.client.status().faults)
    assert f"{learned} cannot be fitted again" in fault
    assert fault in (shown := status(parts)).stdout and shown.returncode == 1
    parts.client.forget_example(learned, broken.id)
    assert parts.client.status().faults == ()


def test_missing_blobs_leave_the_collection_and_the_feed_working(parts, learned):
    store, client, photo = parts.backend.store, parts.client, patterns.photo("red", 778)
    first = client.annotate(photo, learned, file="unlucky.jpg")
    preview = client.preview(first.id)
    parts.kill("ranker")
    for blob in (store.collections.get(learned).snapshot, hashlib.sha256(preview).hexdigest()):
        store.blobs.delete(blob)
    parts.start("ranker")
    assert client.annotate(patterns.photo("blue", 100), learned).concept.name == "blue"
    assert client.preview(first.id) == preview

    store.blobs.delete(hashlib.sha256(photo).hexdigest())
    assert parts.http.get("/v1/jobs", params={"limit": 1000}).is_success
    assert client.annotation(first.id).concept == first.concept and b"Mpeg7" in client.mpeg7(
        first.id
    )
    with pytest.raises(Conflict, match=r"unlucky\.jpg"):
        client.export(learned, parts.folder / "export.zip")


@pytest.mark.parametrize("path", ["collections/stripes/annotations", "annotations/a/feedback"])
def test_stalled_uploads_take_little_memory_and_are_closed(parts, path):
    gateway = psutil.Process(parts.running["gateway"].pid)
    before = gateway.memory_info().rss
    head = f"POST /v1/{path} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {KEY}\r\n"
    with ExitStack() as stack:
        address = parts.http.base_url.host, parts.http.base_url.port
        stalled = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(40)]
        for each in stalled:
            each.sendall(f"{head}Content-Length: {9 * MB}\r\n\r\n".encode() + bytes(5 * MB))
        assert gateway.memory_info().rss - before < 100 * MB
        for each in stalled:
            answer = each.makefile("rb").read()
            assert answer.startswith(b"HTTP/1.1 408") and b"SIA_STALL_SECONDS" in answer


def test_a_service_with_another_database_on_the_same_redis_refuses_to_start(parts, tmp_path):
    other = parts.settings | {"home": tmp_path, "database_url": None}
    result = run_sia("serve", "ranker", **other)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "the services on this Redis use another database" in line
