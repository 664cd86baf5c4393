"""Writing that replaces a file whole or not at all, and never leaves the output folder."""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sia_shared.errors import BadInput

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 3000
MAX_DEPTH = 100


def write_under(root: Path, file: str, suffix: str, data: bytes) -> Path:
    """Write `root/file+suffix`, whatever text `file` is. Raises `BadInput` if it cannot."""
    target = place(root, file, suffix)
    replace(target, [data])
    return target


def place(root: Path, file: str, suffix: str) -> Path:
    """Where `file` goes under `root`, with what a file system would misread made harmless."""
    names = [name for name in file.replace("\0", "_").split("/") if name not in ("", ".")]
    *folders, last = ["__" if name == ".." else name for name in names] or ["_"]
    if len(folders) > MAX_DEPTH or len(os.fsencode(file)) > MAX_PATH_BYTES:
        folders, last = [], f"{_digest(file)}-{last}"
    return inside(root, root.joinpath(*map(_shortened, folders), _shortened(last, suffix)))


def inside(root: Path, target: Path) -> Path:
    """`target`, unless a link leads it out of `root`."""
    if not _real(target).is_relative_to(_real(root)):
        raise BadInput(f"not written: a link leads {target} outside {root}")
    return target


def write_stream(pieces: Iterable[bytes], output: Path | None) -> None:
    """To standard output, or to a file that changes only once the last piece is in."""
    if output is None:
        _pour(pieces, sys.stdout.buffer)
        return
    with explained("write", output):
        if output.is_dir():
            raise BadInput(f"{output} is a folder; this format is one file, so give -o its name")
        if output.exists() and not output.is_file():
            with output.open("wb") as device:
                _pour(pieces, device)
        else:
            replace(output, pieces)


def replace(target: Path, pieces: Iterable[bytes]) -> None:
    """Atomically. A link stays a link, and an earlier file's permissions carry over."""
    real = _real(target)
    draft = real.with_name(f".sia-{os.urandom(8).hex()}.tmp")
    with explained("write", target):
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if replacing := real.exists():
                    shutil.copymode(real, draft)
                file.writelines(pieces)
                if replacing:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes other runs of SIA wait for this folder, where its file system has locks."""
    with ExitStack() as stack:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot {verb} {path}: {error.strerror or error}") from error


def _pour(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    for piece in pieces:
        stream.write(piece)
        stream.flush()


def _shortened(name: str, suffix: str = "") -> str:
    if len(os.fsencode(name + suffix)) <= MAX_NAME_BYTES:
        return name + suffix
    ending = f"-{_digest(name)}{suffix}"
    return os.fsencode(name)[: MAX_NAME_BYTES - len(ending)].decode(errors="ignore") + ending


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
