"""Tells a JPEG that lacks only its end marker from one whose picture is cut short.

Given an end marker, libjpeg fills in whatever is missing before it, and Pillow does not report
that. So the file is decoded twice, once with noise before the marker: only a whole picture has no
use for the noise.
"""

import io
import random
import re
import zlib
from typing import BinaryIO

from PIL import Image

from sia_extractor.decoding import strips
from sia_extractor.decoding.orientation import Size

END = b"\xff\xd9"
# Any marker but a restart. A stuffed zero or another 0xff is no marker.
MARKER = re.compile(rb"\xff([^\0\x01\xd0-\xd8\xff])")
FRAMES, SCAN = b"\xc0\xc1\xc2\xc9\xca", b"\xda"
# With every restart marker, since the file may be cut just before one.
NOISE = b"".join(
    random.Random(number).randbytes(512).replace(b"\xff", b"") + bytes([0xFF, 0xD0 + number % 8])
    for number in range(9)
)


def load_unended(file: BinaryIO, least: Size) -> Image.Image | None:
    """The picture, at a reduced scale of at least `least`, or None if a part of it is missing."""
    file.seek(0)
    data = file.read().rstrip(b"\xff")
    if not _has_every_scan(data):
        return None
    with_noise = _checksum(_load(data + NOISE + END, least))
    image = _load(data + END, least)
    return image if _checksum(image) == with_noise else None


def _has_every_scan(data: bytes) -> bool:
    """Whether scans have begun for the last bit of every coefficient of every component."""
    missing: set[tuple[int, int]] = set()
    position = 0
    while marker := MARKER.search(data, position):
        position = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        content = data[marker.end() + 2 : position]
        if position > len(data):
            return False
        if marker[1] in FRAMES:
            missing = {(component, k) for component in content[6::3] for k in range(64)}
        elif marker[1] == SCAN and content[-1] % 16 == 0:
            band = range(content[-3], content[-2] + 1)
            missing -= {(component, k) for component in content[1:-3:2] for k in band}
    return not missing


def _load(data: bytes, least: Size) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=["JPEG"])
    image.draft(None, least)
    image.load()
    return image


def _checksum(image: Image.Image) -> list[int]:
    return [zlib.crc32(image.crop(part).tobytes()) for part in strips.split((0, 0, *image.size))]
