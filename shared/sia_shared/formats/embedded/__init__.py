"""What people have written inside an image file, read without decoding its picture."""

import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import BinaryIO

from sia_shared.domain import iptc, signatures
from sia_shared.domain.annotation import Metadata
from sia_shared.errors import BadInput
from sia_shared.formats.embedded import boxes, segments
from sia_shared.formats.embedded.blocks import Blocks
from sia_shared.formats.xmp.keywords import FLAT, Keyword, key
from sia_shared.formats.xmp.packet import Packet
from sia_shared.formats.xmp.sidecar import CAPTION, Sidecar

WALKS: dict[str | None, Callable[[Blocks], None]] = {
    "JPEG": segments.jpeg,
    "PNG": segments.png,
    "WEBP": segments.webp,
    "GIF": segments.gif,
    "PSD": segments.psd,
    **dict.fromkeys(("HEIF", "AVIF", "JPEG2000", "JXL"), boxes.walk),
}
DAMAGE = (
    *(struct.error, zlib.error, SyntaxError, ValueError, TypeError),
    *(LookupError, ArithmeticError, RuntimeError),
)
WINDOWS_KEYWORDS = 0x9C9E
"""The EXIF tag."""

# The XMP property that succeeds each IPTC dataset, and its kind of array.
SUCCESSORS = {
    5: ("dc:title", "Alt"),
    iptc.BYLINE: ("dc:creator", "Seq"),
    90: ("photoshop:City", None),
    92: ("Iptc4xmpCore:Location", None),
    95: ("photoshop:State", None),
    101: ("photoshop:Country", None),
    105: ("photoshop:Headline", None),
    110: ("photoshop:Credit", None),
    116: ("dc:rights", "Alt"),
    120: (CAPTION, "Alt"),
}
CUT_KEYWORD_BYTES = 61
"""IPTC cuts a keyword at 64 bytes, or at the last whole letter before."""
STORED_LETTERS = 64_000
"""An annotation keeps so many letters of keywords, and as many of captions."""


@dataclass(frozen=True)
class Embedded:
    """`packet` is the file's XMP, completed from its IPTC and EXIF; None if it has none.

    `creators` are XMP's alone, and `records` IPTC's texts by their numbers.
    """

    fingerprint: str
    packet: Packet | None
    creators: list[str]
    records: dict[int, list[str]]

    def sidecar(self) -> Sidecar:
        """The metadata as if it were a sidecar, which tells people's keywords from SIA's."""
        packet = self.packet.copy() if self.packet else Packet()
        try:
            return Sidecar(packet)
        except BadInput:  # SIA's own notes, copied into the photo and damaged there
            packet.remove_all("sia")
            return Sidecar(packet)

    def add_to(self, metadata: Metadata) -> Metadata:
        """`metadata` with the fingerprint, and people's keywords and captions."""
        keywords: list[Keyword] = []
        captions: list[tuple[str, str]] = []
        if self.packet:
            said = self.sidecar()
            keywords, captions = said.theirs, list(said.packet.languages(CAPTION).items())
        return replace(
            metadata,
            keywords=tuple(keywords[: _fitting(keywords)]),
            captions=dict(captions[: _fitting(captions)]),
            fingerprint=self.fingerprint,
        )


def read(file: BinaryIO) -> Embedded:
    """Read a seekable file, and leave its position as it was. What is damaged is left out."""
    position = file.tell()
    blocks = Blocks(file)
    with suppress(*DAMAGE):
        _walk(blocks)
    fingerprint = blocks.fingerprint()
    file.seek(position)

    packet = _packet(blocks.xmp)
    creators = packet.texts("dc:creator") if packet else []
    records = next(filter(None, map(iptc.read, blocks.iptc)), {})
    words = [*records.get(iptc.KEYWORDS, []), *_windows_keywords(blocks)]
    if records or words:
        packet = packet or Packet()
        _complete(packet, records, words)
    return Embedded(fingerprint, packet, creators, records)


def _walk(blocks: Blocks) -> None:
    head = blocks.whole.read(signatures.HEAD)
    kind = signatures.kind_of(head)
    if walk := WALKS.get(kind):
        walk(blocks)
    elif head.startswith(b"FUJIFILM"):  # keeps its metadata in a JPEG preview
        segments.jpeg(blocks, int.from_bytes(head[84:88]))
    elif head[4:8] == b"ftyp":
        boxes.walk(blocks)
    elif kind in ("TIFF", "RAW"):
        from sia_shared.formats.embedded import tiff  # tifffile loads slowly

        tiff.walk(blocks, is_raw=kind == "RAW")


def _packet(documents: list[bytes]) -> Packet | None:
    packets = []
    for document in filter(None, documents[:32]):
        with suppress(BadInput):
            packets.append(Packet(document, forgiving=True))
    for further in packets[1:]:
        for tag, element in (further.properties() | packets[0].properties()).items():
            packets[0].put(tag, element)
    return packets[0] if packets else None


def _windows_keywords(blocks: Blocks) -> list[str]:
    data = blocks.windows_keywords
    if any(WINDOWS_KEYWORDS.to_bytes(2, order) in blocks.exif for order in ("big", "little")):
        from PIL import Image

        with suppress(*DAMAGE, OSError):
            exif = Image.Exif()
            exif.load(blocks.exif)
            data = bytes(exif[WINDOWS_KEYWORDS][:STORED_LETTERS])
    words = data.decode("utf-16-le", errors="replace").rstrip("\0").split(";")
    return [word for word in map(str.strip, words) if word]


def _complete(packet: Packet, records: dict[int, list[str]], words: list[str]) -> None:
    """Keywords add up. Of any other field, XMP's value is the fuller one."""
    for number, (name, kind) in SUCCESSORS.items():
        if (texts := records.get(number)) and not packet.texts(name):
            packet.replace(name, kind, texts if kind == "Seq" else texts[:1])
    present = packet.texts(FLAT)
    known = {key(word) for word in present}
    cut = {word.encode()[:CUT_KEYWORD_BYTES] for word in present}
    new = {key(word): word for word in words if word.encode()[:CUT_KEYWORD_BYTES] not in cut}
    packet.replace(FLAT, "Bag", present + [word for each, word in new.items() if each not in known])


def _fitting(items: list[Keyword] | list[tuple[str, str]]) -> int:
    totals = accumulate(sum(len(text) + 1 for text in item) for item in items)
    return sum(total <= STORED_LETTERS for total in totals)
