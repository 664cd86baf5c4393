"""Two things that the HEIF and JPEG 2000 readers overlook in the chunks of their files."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

ICC_METHODS = (b"\2", b"\3")
LARGEST_PROFILE = 2**24


def missing_heif_bytes(file: BinaryIO) -> int:
    """libheif paints the tiles of a truncated file green and reports nothing."""
    size = file.seek(0, io.SEEK_END)
    ends = [end for kind, _, end in _chunks(file, 0, size) if kind == b"mdat"]
    return max([size, *ends]) - size


def jp2_profile(file: BinaryIO) -> bytes | None:
    for kind, start, end in _chunks(file, 0, file.seek(0, io.SEEK_END)):
        if kind == b"jp2h":
            for field, first, last in _chunks(file, start, end):
                file.seek(first)
                if field == b"colr" and file.read(3)[:1] in ICC_METHODS:
                    return file.read(min(last - first - 3, LARGEST_PROFILE))
    return None


def _chunks(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's kind, and where its content starts and is said to end."""
    while start + 16 <= end:
        file.seek(start)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
        header, length = (16, long_length) if length == 1 else (8, length)
        if length < header:  # the last chunk may give its length as zero
            return
        yield kind, start + header, start + length
        start += length
