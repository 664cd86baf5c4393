"""Fetching pieces of files from the Hugging Face hub: resumable, and checked against their hash."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import huggingface_hub as hub
import numpy as np
from filelock import FileLock
from huggingface_hub.utils import build_hf_headers, httpx  # type: ignore[attr-defined]
from numpy.typing import NDArray

from sia_extractor.learned.networks import Piece
from sia_shared import settings
from sia_shared.errors import Unavailable

Advance = Callable[[int], object]
"""Is told how many bytes of a piece are there so far."""


def fetch_all(pieces: Sequence[Piece], progress: Callable[[int, int], object]) -> None:
    """Downloads the pieces, and tells `progress` how many of how many bytes are there."""
    total, before = sum(piece.size for piece in pieces), 0

    def advance(done: int) -> None:
        progress(before + done, total)

    for piece in pieces:
        fetch(piece, advance)
        before += piece.size


def fetch(piece: Piece, advance: Advance = lambda _: None) -> NDArray[np.uint8]:
    """The piece's bytes, mapped from disk. A file in the hub's own cache is read where it is."""
    cached = hub.try_to_load_from_cache(piece.repository, piece.file, revision=piece.revision)
    if isinstance(cached, str):
        data = np.memmap(cached, mode="r")[piece.start : piece.stop]
        _check(piece, data, remedy=f"delete {Path(cached).resolve()}")
        advance(piece.size)
        return data
    path = _path(piece)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        with path.open("ab") as file:
            _complete(piece, file, advance)
        data = np.memmap(path, mode="r")
        try:
            _check(piece, data, remedy="it has been deleted, so try again")
        except Unavailable:
            path.unlink()
            raise
    return data


def discard(piece: Piece) -> None:
    """Deletes our download of a piece. Whoever has it mapped can go on reading it."""
    path = _path(piece)
    if path.exists():
        with FileLock(path.with_suffix(".lock")):
            path.unlink(missing_ok=True)


def _complete(piece: Piece, file: BinaryIO, advance: Advance) -> None:
    """Appends what the file lacks. A broken connection is made again for as long as that helps."""
    advance(file.tell())
    while (before := file.tell()) < piece.size:
        try:
            _append(piece, file, advance)
            cause = "the answer was empty"
        except (OSError, httpx.HTTPError) as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
        if file.tell() == before:
            raise Unavailable(
                f"cannot download the model {piece.repository} from Hugging Face: {cause}"
            )


def _append(piece: Piece, file: BinaryIO, advance: Advance) -> None:
    first = piece.start + file.tell()
    with hub.get_session().stream(
        "GET",
        hub.hf_hub_url(piece.repository, piece.file, revision=piece.revision),
        headers=build_hf_headers()
        | {"Range": f"bytes={first}-{piece.stop - 1}", "Accept-Encoding": "identity"},
        timeout=hub.constants.HF_HUB_DOWNLOAD_TIMEOUT,
    ) as response:
        response.raise_for_status()
        # A mirror may ignore the range and send the file from its start.
        position = first if response.status_code == httpx.codes.PARTIAL_CONTENT else 0
        for chunk in response.iter_bytes():
            file.write(chunk[max(first - position, 0) : piece.stop - position])
            advance(file.tell())
            if (position := position + len(chunk)) >= piece.stop:
                return


def _check(piece: Piece, data: NDArray[np.uint8], remedy: str) -> None:
    if hashlib.sha256(data.data).hexdigest() != piece.sha256:
        raise Unavailable(f"the model {piece.repository} has the wrong checksum: {remedy}")


def _path(piece: Piece) -> Path:
    return settings.load().cache / "downloads" / piece.sha256
