"""Walks the parts of an image file: boxes, PNG chunks and Photoshop's resources."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

LARGEST_CONTENT = 2**25


class Chunk(NamedTuple):
    """A part of a file, or all of it. In a damaged file, `end` may lie beyond the last byte."""

    file: BinaryIO
    kind: bytes
    start: int
    end: int

    @staticmethod
    def whole(file: BinaryIO) -> "Chunk":
        return Chunk(file, b"", 0, file.seek(0, io.SEEK_END))

    def read(self, most: int = LARGEST_CONTENT) -> bytes:
        """The content, without the header."""
        self.file.seek(min(self.start, self.file.seek(0, io.SEEK_END)))
        return self.file.read(max(0, min(self.end - self.start, most)))

    def after(self, count: int) -> "Chunk":
        return self._replace(start=self.start + count)

    def children(self) -> Iterator["Chunk"]:
        """The boxes inside, of which HEIF, AVIF, CR3, JPEG 2000 and JPEG XL are made."""
        rest = self
        while len(head := rest.read(16)) >= 8:
            length, kind, long_length = struct.unpack(">I4sQ", head.ljust(16, b"\0"))
            header, length = (16, long_length) if length == 1 else (8, length)
            length = length or rest.end - rest.start  # zero says "up to the end"
            if length < header:
                return
            yield Chunk(self.file, kind, rest.start + header, rest.start + length)
            rest = rest.after(length)

    def find(self, kind: bytes, *path: bytes) -> Iterator["Chunk"]:
        """The boxes of a kind, or those further down `path` inside them."""
        for child in self.children():
            if child.kind == kind:
                yield from child.find(*path) if path else [child]

    def png_chunks(self) -> Iterator["Chunk"]:
        """The chunks of a whole PNG file."""
        rest = self.after(8)
        while len(head := rest.read(8)) == 8 and head[4:].isalpha():
            length = int.from_bytes(head[:4])
            yield Chunk(self.file, head[4:], rest.start + 8, rest.start + 8 + length)
            rest = rest.after(length + 12)

    def resources(self) -> Iterator[tuple[int, "Chunk"]]:
        """Photoshop's image resources, each with its number. JPEG and TIFF files carry them too."""
        rest = self
        while len(head := rest.read(12)) == 12 and head[:4].isalnum():
            # The name and the content are each padded to an even length.
            rest = rest.after(6 + (head[6] + 2 & ~1))
            length = int.from_bytes(rest.read(4))
            content = Chunk(self.file, head[:4], rest.start + 4, rest.start + 4 + length)
            yield int.from_bytes(head[4:6]), content
            rest = rest.after(4 + length + length % 2)
