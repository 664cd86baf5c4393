"""Every stated limit answers 413 and names itself, and a full disk answers 503."""

import hashlib
import io
import itertools
import os
import struct
import subprocess
import zlib

import pytest
from PIL import Image

from sia_shared.blobs.folder import RESERVE
from tests import needs, patterns
from tests.harness import eventually, up

UPLOAD = "/v1/collections/stripes/annotations"
LIMITS = {
    "max_file_bytes": 100_000,
    "max_request_bytes": 250_000,
    "max_files": 32,
    "max_ontology_bytes": 5_000,
    "max_archive_bytes": 7_000,
}


def png_claiming(width, height):
    Image.new("L", (1, 1)).save(file := io.BytesIO(), "PNG")
    data = file.getvalue()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def chunked(size):
    """A body without Content-Length, which only counting can refuse."""
    return itertools.repeat(bytes(1000), size // 1000)


def files(*sizes):
    return [("files", ("a.jpg", bytes(size))) for size in sizes]


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with up(folder / "home", "--extractors", 1, **LIMITS) as system:
        system.client.learn("stripes", patterns.folder(folder / "examples"), profile="classic")
        yield system


LOOKUPS = [{"file": "a", "sha256": "0" * 64}] * 33
OVER = {
    "file": ("POST", UPLOAD, {"content": bytes(100_001)}, "100,000 bytes a file (SIA_MAX_FILE_"),
    "chunked file": ("POST", UPLOAD, {"content": chunked(10**12)}, "SIA_MAX_FILE_BYTES"),
    "file in a form": ("POST", UPLOAD, {"files": files(9, 100_001)}, "SIA_MAX_FILE_BYTES"),
    "request": ("POST", UPLOAD, {"files": files(*[90_000] * 3)}, "SIA_MAX_REQUEST_BYTES"),
    "files": ("POST", UPLOAD, {"files": files(*[9] * 33)}, "32 files a request (SIA_MAX_FILES)"),
    "lookups": ("POST", f"{UPLOAD}/lookup", {"json": LOOKUPS}, "SIA_MAX_FILES"),
    "pixels": ("POST", UPLOAD, {"content": png_claiming(20_000, 12_501)}, "250,000,000 pixels"),
    "ontology": ("PUT", "/v1/collections/a/ontology", {"content": chunked(6000)}, "_ONTOLOGY_"),
    "archive": ("PUT", "/v1/collections/a/archive", {"content": bytes(7001)}, "_ARCHIVE_"),
    "JSON": ("PUT", "/v1/collections/a", {"content": chunked(10**12)}, "16,000,000 bytes of JSON"),
}


@pytest.mark.parametrize(("method", "path", "body", "named"), OVER.values(), ids=OVER)
def test_input_over_a_limit_is_refused_with_the_limit_named(limited, method, path, body, named):
    response = limited.http.request(method, path, **body)
    assert response.status_code == 413
    assert named in response.json()["detail"]


def test_input_at_the_limits_is_accepted(limited):
    for body in ({"content": bytes(100_000)}, {"files": files(100_000, *[9] * 31)}):
        assert limited.http.post(UPLOAD, **body).status_code == 202


def test_in_a_folder_only_the_files_over_a_limit_fail(limited, tmp_path):
    patterns.folder(tmp_path, [100, 101])
    (tmp_path / "heavy.jpg").write_bytes(bytes(100_001))
    (tmp_path / "wide.png").write_bytes(png_claiming(20_000, 12_501))
    outcomes = list(limited.client.annotate_many(tmp_path, "stripes"))
    errors = {outcome.file: outcome.error for outcome in outcomes if outcome.error}
    assert (len(outcomes), errors.keys()) == (8, {"heavy.jpg", "wide.png"})
    assert "SIA_MAX_FILE_BYTES" in errors["heavy.jpg"] and "SIA_MAX_PIXELS" in errors["wide.png"]


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={RESERVE + 50_000_000}", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        needs.missing("the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_refuses_uploads_and_leaves_the_database_room_to_go_on(small_disk, tmp_path):
    with up(small_disk, "--extractors", 1) as system:
        system.client.learn("stripes", patterns.folder(tmp_path), profile="classic")
        kept = system.client.annotate(patterns.photo("red", 100), "stripes")
        with (small_disk / "filler").open("wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, 60_000_000)
        response = system.http.post(UPLOAD, content=patterns.photo("red", 101))
        assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
        assert "disk is full" in response.json()["detail"]
        assert "disk is full" in system.http.get("/readyz").json()["detail"]

        image = hashlib.sha256(patterns.photo("red", 100)).hexdigest()
        assert image in system.blobs()
        system.client.delete(kept.id)
        eventually(lambda: image not in system.blobs())
        (small_disk / "filler").unlink()
        assert system.client.annotate(patterns.photo("red", 101), "stripes").concept.name == "red"
