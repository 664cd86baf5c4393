"""Finds what the libraries overlook in HEIF, AVIF, JPEG 2000 and PNG files."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from sia_shared.domain.chunks import Chunk

ICC_METHODS = (b"\2", b"\3")


def missing_heif_bytes(file: BinaryIO) -> int:
    """How far a HEIF file is cut short. libheif paints missing tiles green and reports nothing."""
    whole = Chunk.whole(file)
    return max([whole.end, *(data.end for data in whole.find(b"mdat"))]) - whole.end


def jp2_profile(file: BinaryIO) -> bytes | None:
    colours = (box.read() for box in Chunk.whole(file).find(b"jp2h", b"colr"))
    return next((colour[3:] for colour in colours if colour[:1] in ICC_METHODS), None)


def avif_colour_codes(file: BinaryIO) -> tuple[int, int] | None:
    """The primaries and transfer of the primary image. A gain map beside it has others."""
    for meta in Chunk.whole(file).find(b"meta"):
        boxes = meta.after(4)
        primary = [int.from_bytes(box.read()[4:]) for box in boxes.find(b"pitm")]
        properties = [each for box in boxes.find(b"iprp", b"ipco") for each in box.children()]
        for table in boxes.find(b"iprp", b"ipma"):
            for item, number in _associations(table.read()):
                if item in primary and number and properties[number - 1].kind == b"colr":
                    colour = properties[number - 1].read(8)
                    if colour.startswith(b"nclx"):
                        return int.from_bytes(colour[4:6]), int.from_bytes(colour[6:])
    return None


def _associations(table: bytes) -> Iterator[tuple[int, int]]:
    """Pairs of an item and one of its properties, which are numbered from 1."""
    item_bytes, number_bytes = 4 if table[0] else 2, 1 + (table[3] & 1)
    entries = io.BytesIO(table[8:])
    while item := entries.read(item_bytes):
        for _ in range(int.from_bytes(entries.read(1))):
            flagged = int.from_bytes(entries.read(number_bytes))  # the top bit says "essential"
            yield int.from_bytes(item), flagged % (1 << 8 * number_bytes - 1)


def png_colour_codes(file: BinaryIO) -> tuple[int, int] | None:
    for chunk in Chunk.whole(file).png_chunks():
        if chunk.kind == b"cICP":
            primaries, transfer = chunk.read(2)
            return primaries, transfer
        if chunk.kind == b"IDAT":
            break
    return None
