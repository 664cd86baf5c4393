"""Writing that replaces a file whole or not at all, and never leaves the output folder."""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, TypeVar, cast

from sia.sources.places import Place, S3Path, real
from sia_shared.errors import BadInput, Forbidden

P = TypeVar("P", bound=Place)

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 3000
MAX_DEPTH = 100


def write_under(root: P, file: str, suffix: str, data: bytes) -> P:
    """Write `root/file+suffix`, whatever text `file` is. Raises `BadInput` if it cannot."""
    target = place(root, file, suffix)
    replace(target, [data])
    return target


def place(root: P, file: str, suffix: str) -> P:
    """Where `file` goes under `root`, with what a file system would misread made harmless."""
    names = [name for name in file.replace("\0", "_").split("/") if name not in ("", ".")]
    *folders, last = ["__" if name == ".." else name for name in names] or ["_"]
    if len(folders) > MAX_DEPTH or len(os.fsencode(file)) > MAX_PATH_BYTES:
        folders, last = [], f"{_digest(file)}-{last}"
    return cast(P, inside(root, root.joinpath(*map(_shortened, folders), _shortened(last, suffix))))


def inside(root: Place, target: Place) -> Place:
    """`target`, unless a link leads it out of `root`."""
    top, followed = real(root), real(target)
    if isinstance(top, Path) and isinstance(followed, Path) and not followed.is_relative_to(top):
        raise BadInput(f"not written: a link leads {target} outside {root}")
    return target


def write_stream(pieces: Iterable[bytes], output: Place | None) -> None:
    """To standard output, or to a file that changes only once the last piece is in."""
    if output is None:
        _pour(pieces, sys.stdout.buffer)
        return
    with explained("write", output):
        if _is_surely_a_folder(output):
            raise BadInput(f"{output} is a folder; this format is one file, so give -o its name")
        if isinstance(output, Path) and output.exists() and not output.is_file():
            with output.open("wb") as device:
                _pour(pieces, device)
        else:
            replace(output, pieces)


def replace(target: Place, pieces: Iterable[bytes]) -> None:
    """Atomically. A link stays a link, and an earlier file's permissions carry over."""
    followed = real(target)
    if isinstance(followed, S3Path):
        with explained("write", target), TemporaryFile() as spool:
            spool.writelines(pieces)
            spool.seek(0)
            followed.bucket.upload(followed.key, spool)
        return
    draft = followed.with_name(f".sia-{os.urandom(8).hex()}.tmp")
    with explained("write", target):
        followed.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if replacing := followed.exists():
                    shutil.copymode(followed, draft)
                file.writelines(pieces)
                if replacing:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(followed)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def locked(folder: Place) -> Iterator[None]:
    """Makes other runs of SIA wait for this folder, where its file system has locks."""
    with ExitStack() as stack:
        with suppress(OSError):
            if isinstance(folder, Path):
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def explained(verb: str, path: Place) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot {verb} {path}: {error.strerror or error}") from error


def _is_surely_a_folder(output: Place) -> bool:
    try:
        return output.is_dir()
    except Forbidden:  # a key may be allowed to write, and not to list
        return False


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
