import hashlib
import random
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from sia_extractor.learned import download
from sia_extractor.learned.networks import Piece
from sia_shared.errors import Unavailable

FILE = random.Random(0).randbytes(300_000)
WANTED = FILE[1_000:201_000]
PIECE = Piece(
    "maker/model", "a" * 40, "weights", 1_000, 201_000, hashlib.sha256(WANTED).hexdigest()
)


class Hub(BaseHTTPRequestHandler):
    """Serves `file`, and breaks each connection after the next of its `allowances` of bytes."""

    def do_GET(self):
        hub = self.server
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        hub.asked.append(first)
        body = hub.file[first : last + 1] if hub.ranges else hub.file
        self.send_response(206 if hub.ranges else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: hub.allowances.pop(0) if hub.allowances else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.file, server.ranges, server.allowances, server.asked = FILE, True, [], []
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: url)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("SIA_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("ranges", [True, False])
def test_only_the_piece_is_kept_and_progress_counts_up_to_it(hub, ranges):
    hub.ranges, told = ranges, []
    download.fetch_all([PIECE], lambda done, total: told.append((done, total)))
    assert told == sorted(told)
    assert (told[0], told[-1]) == ((0, 200_000), (200_000, 200_000))
    assert download.fetch(PIECE).tobytes() == WANTED
    assert hub.asked == [1_000]


def test_a_download_goes_on_where_it_broke_off(hub):
    hub.allowances = [50_000, 20_000, 0]
    with pytest.raises(Unavailable, match="cannot download the model maker/model"):
        download.fetch(PIECE)
    assert download.fetch(PIECE).tobytes() == WANTED
    assert hub.asked == [1_000, 51_000, 71_000, 71_000]


def test_other_bytes_than_the_pinned_ones_are_refused_and_not_kept(hub):
    hub.file = FILE[::-1]
    with pytest.raises(Unavailable, match="wrong checksum"):
        download.fetch(PIECE)
    hub.file = FILE
    assert download.fetch(PIECE).tobytes() == WANTED


def test_a_file_in_the_hubs_own_cache_is_read_without_a_request(hub, tmp_path):
    folder = tmp_path / "hub" / "models--maker--model" / "snapshots" / PIECE.revision
    folder.mkdir(parents=True)
    (folder / "weights").write_bytes(FILE)
    assert download.fetch(PIECE).tobytes() == WANTED
    assert hub.asked == []
