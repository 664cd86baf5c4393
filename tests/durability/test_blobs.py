"""A folder and an S3 bucket behave alike, in health and out of reach."""

import io
import random

import pytest

from sia_shared.blobs import bucket
from sia_shared.blobs.bucket import SINGLE_REQUEST, BucketStore
from sia_shared.blobs.content import CHUNK, Content
from sia_shared.blobs.folder import FolderStore
from sia_shared.errors import NotFound, Outage, TooLarge
from tests.durability import seaweed
from tests.harness import free_ports


@pytest.fixture(params=["folder", "bucket"])
def blobs(request, tmp_path):
    if request.param == "folder":
        return FolderStore(tmp_path)
    request.getfixturevalue("s3")
    return BucketStore("s3://sia/blobs")


@pytest.mark.parametrize("size", [0, 1000, SINGLE_REQUEST + 1])
def test_a_blob_is_read_as_written_until_it_is_deleted(blobs, size):
    data = random.Random(size).randbytes(size)
    content = Content.in_file(io.BytesIO(data))
    blobs.put([content])
    blobs.put([content])
    assert b"".join(blobs.chunks(content.key)) == data
    with blobs.local(content.key) as path:
        assert path.read_bytes() == data
    blobs.delete(content.key)
    blobs.delete(content.key)
    with pytest.raises(NotFound):
        list(blobs.chunks(content.key))
    with pytest.raises(NotFound), blobs.local(content.key):
        pass


def test_contents_that_share_a_file_are_each_stored_whole(blobs):
    pieces = [random.Random(n).randbytes(2 * CHUNK + 1) for n in range(8)]
    file, size = io.BytesIO(b"".join(pieces)), len(pieces[0])
    keys = [Content.of(piece).key for piece in pieces]
    blobs.put([Content.within(file, n * size, size, key) for n, key in enumerate(keys)])
    assert [b"".join(blobs.chunks(key)) for key in keys] == pieces


@pytest.mark.parametrize("fault", ["closed port", "wrong secret", "no such bucket"])
def test_a_bucket_that_cannot_be_used_is_an_outage(s3, monkeypatch, fault):
    if fault == "closed port":
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_ports(1)[0]}")
    if fault == "wrong secret":
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", f"{seaweed.SECRET}-wrong")
    blobs = BucketStore("s3://missing" if fault == "no such bucket" else "s3://sia")
    with pytest.raises(Outage):
        list(blobs.chunks("0" * 64))
    with pytest.raises(Outage) as caught:
        blobs.put([Content.of(b"data")])
    assert "\n" not in str(caught.value) and seaweed.SECRET not in str(caught.value)


def test_parts_grow_so_that_no_blob_needs_too_many(relay, monkeypatch):
    monkeypatch.setattr(bucket, "MOST_PARTS", 2)
    data = bytes(SINGLE_REQUEST + 1)
    BucketStore("s3://sia").put([Content.in_file(io.BytesIO(data))])
    assert sum("partNumber" in path for _, path in relay.requests) == 2


def test_a_blob_that_the_provider_will_never_take_is_no_outage(relay):
    relay.rule = lambda *_: (400, "EntityTooLarge")
    with pytest.raises(TooLarge):
        BucketStore("s3://sia").put([Content.of(b"data")])


def test_without_the_right_to_list_a_missing_blob_is_still_missing(relay):
    blobs = BucketStore("s3://sia/unlisted")
    relay.rule = lambda method, path, headers, status: status == 404 and (403, "AccessDenied")
    with pytest.raises(NotFound):
        list(blobs.chunks("0" * 64))
    relay.rule = lambda method, *_: method == "GET" and (403, "AccessDenied")
    with pytest.raises(Outage):
        list(blobs.chunks("0" * 64))
    assert relay.paths("PUT") == relay.paths("DELETE")


def test_a_provider_without_bulk_delete_deletes(relay):
    blobs, content = BucketStore("s3://sia"), Content.of(b"a photo")
    relay.rule = lambda method, path, *_: "?delete" in path and (501, "NotImplemented")
    blobs.put([content])
    blobs.delete(content.key)
    with pytest.raises(NotFound):
        list(blobs.chunks(content.key))
