"""What a walk through an image file collects: its blocks of metadata, and its picture's digest.

Fingerprints are stored in sidecars, so what a walk gives to `picture` must never change.
"""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO, TypeVar

from sia_shared.domain.chunks import LARGEST_CONTENT, Chunk

MOST_PARTS = 200_000
"""Bounds the chunks, boxes or strips visited, so that a damaged file cannot take minutes."""
TELLING_BYTES = 1 << 20
"""So much of a JPEG's scan, or of a sensor's data, tells a picture from any other."""
IPTC_RESOURCE, XMP_RESOURCE = 0x0404, 0x0424

Part = TypeVar("Part")


def bounded(parts: Iterable[Part]) -> Iterator[Part]:
    return islice(parts, MOST_PARTS)


class Blocks:
    """Gathers the parts of a file that hold XMP, IPTC and EXIF."""

    def __init__(self, file: BinaryIO) -> None:
        self.whole = Chunk.whole(file)
        self.xmp: list[bytes] = []
        self.iptc: list[bytes] = []
        self.exif = b""
        self.windows_keywords = b""
        self._digest, self._digested = hashlib.sha256(), 0

    @property
    def room(self) -> int:
        """How many more bytes may be unpacked. Never 0, which would mean no limit to zlib."""
        return max(1, LARGEST_CONTENT - sum(map(len, self.xmp + self.iptc)))

    def part(self, start: int, size: int) -> Chunk:
        return self.whole._replace(start=start, end=start + size)

    def add_resources(self, chunk: Chunk) -> None:
        """Photoshop's image resources, which JPEG, PNG and TIFF files carry too."""
        for number, content in bounded(chunk.resources()):
            if number in (IPTC_RESOURCE, XMP_RESOURCE):
                (self.iptc if number == IPTC_RESOURCE else self.xmp).append(content.read())

    def picture(self, chunk: Chunk) -> None:
        """Add picture data to the fingerprint. Parts that overlap stop at the file's size."""
        while piece := chunk.read(min(1 << 20, self.whole.end - self._digested)):
            self._digest.update(piece)
            self._digested += len(piece)
            chunk = chunk.after(len(piece))

    def fingerprint(self) -> str:
        """A digest of the picture data or, if the walk found none, of the whole file."""
        if not self._digested:
            self.picture(self.whole)
        return self._digest.hexdigest()[:16]
