"""Walks the formats that are made of boxes: HEIF, AVIF, CR3, JPEG 2000 and JPEG XL."""

import io
from collections.abc import Iterator

from sia_shared.domain.chunks import Chunk
from sia_shared.formats.embedded.blocks import TELLING_BYTES, Blocks, bounded

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
IPTC_UUIDS = (
    bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38"),
    bytes.fromhex("09a14e97c0b442e0bebf36df6f0ce36f"),
)
CODESTREAMS = {b"jp2c": 0, b"jxlc": 0, b"jxlp": 4}
"""The boxes of picture data, each with the bytes that come before it."""


def walk(blocks: Blocks) -> None:
    is_canon = blocks.part(8, 4).read() == b"crx "
    for box in bounded(blocks.whole.children()):
        if box.kind in CODESTREAMS:
            blocks.picture(box.after(CODESTREAMS[box.kind]))
        elif box.kind == b"mdat" and is_canon:
            blocks.picture(box._replace(end=min(box.end, box.start + TELLING_BYTES)))
        elif box.kind == b"meta":
            _items(blocks, {each.kind: each for each in bounded(box.after(4).children())})
        elif box.kind == b"xml ":
            blocks.xmp.append(box.read())
        elif box.kind == b"brob" and box.read(4) == b"xml " and not blocks.xmp:
            from imagecodecs import brotli_decode

            blocks.xmp.append(bytes(brotli_decode(box.after(4).read(), out=blocks.room)))
        elif box.kind == b"uuid" and (uuid := box.read(16)) in (XMP_UUID, *IPTC_UUIDS):
            (blocks.xmp if uuid == XMP_UUID else blocks.iptc).append(box.after(16).read())


def _items(blocks: Blocks, inside: dict[bytes, Chunk]) -> None:
    """HEIF lists its pictures and its metadata as items, each stored in one or more extents."""
    if not (listing := inside.get(b"iinf")):
        return
    places = dict(_places(inside[b"iloc"].read(TELLING_BYTES), inside.get(b"idat", listing).start))
    for box in bounded(listing.after(8 if listing.read(1)[0] else 6).children()):
        entry = box.read(256)
        id_end = 8 if entry[0] > 2 else 6
        kind = entry[id_end + 2 : id_end + 6]
        extents = places.pop(int.from_bytes(entry[4:id_end]), [])
        if kind == b"mime" and b"application/rdf+xml" in entry:
            if len(blocks.xmp) < 16 and sum(size for _, size in extents) <= blocks.room:
                blocks.xmp.append(b"".join(blocks.part(*extent).read() for extent in extents))
        elif kind not in (b"mime", b"Exif", b"uri "):
            for extent in extents:
                blocks.picture(blocks.part(*extent))


def _places(table: bytes, own_data: int) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Each item's id and extents, from the `iloc` box."""
    stream = io.BytesIO(table)

    def number(size: int) -> int:
        if len(data := stream.read(size)) < size:
            raise ValueError("the table of items is cut short")
        return int.from_bytes(data)

    version = number(4) >> 24
    (offset, length), (base, index) = divmod(number(1), 16), divmod(number(1), 16)
    id_size = 4 if version == 2 else 2
    for _ in range(number(id_size) if length else 0):
        id, method = number(id_size), number(2 if version else 0) & 15
        number(2)  # which file holds it
        start, extents = number(base) + (own_data if method == 1 else 0), []
        for _ in range(number(2)):
            number(index if version else 0)
            extents.append((start + number(offset), number(length)))
        yield id, extents
