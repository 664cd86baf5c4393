"""Walks the formats that are a row of segments: JPEG, PNG, WebP, GIF and Photoshop."""

import io
import struct
import zlib

from sia_shared.domain.chunks import Chunk
from sia_shared.formats.embedded.blocks import MOST_PARTS, TELLING_BYTES, Blocks, bounded

JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
JPEG_MORE_XMP = b"http://ns.adobe.com/xmp/extension/\0"
JPEG_EXIF = b"Exif\0\0"
JPEG_RESOURCES = b"Photoshop 3.0\0"
APP1, APP13, START_OF_SCAN, END_OF_IMAGE = 0xE1, 0xED, b"\xff\xda", b"\xff\xd9"
PNG_XMP = b"XML:com.adobe.xmp"


def jpeg(blocks: Blocks, start: int = 0) -> None:
    rest, resources = blocks.whole.after(start + 2), []
    more: dict[bytes, bytes] = {}
    for _ in range(MOST_PARTS):
        if len(head := rest.read(4)) < 4 or head.startswith(START_OF_SCAN):
            break
        if head[0] != 0xFF or head[1] in (0, 0xFF):  # padding, which decoders pass over
            rest = rest.after(1)
            continue
        size = int.from_bytes(head[2:])
        data = rest.after(4).read(size - 2) if head[1] in (APP1, APP13) else b""
        if data.startswith(JPEG_XMP):
            blocks.xmp.append(data.removeprefix(JPEG_XMP))
        elif data.startswith(JPEG_MORE_XMP):
            # The packet's digest, its length and this piece's offset come first, and sort it.
            data = data.removeprefix(JPEG_MORE_XMP)
            more[data[:40]] = data[40:]
        elif data.startswith(JPEG_EXIF):
            blocks.exif = blocks.exif or data
        elif data.startswith(JPEG_RESOURCES):
            resources.append(data.removeprefix(JPEG_RESOURCES))
        rest = rest.after(2 + size)
    blocks.xmp.append(b"".join(more[place] for place in sorted(more)))
    blocks.add_resources(Chunk.whole(io.BytesIO(b"".join(resources))))
    end = rest.read(TELLING_BYTES).find(END_OF_IMAGE)
    blocks.picture(blocks.part(rest.start, end if end > 0 else TELLING_BYTES))


def png(blocks: Blocks) -> None:
    for chunk in bounded(blocks.whole.png_chunks()):
        if chunk.kind in (b"PLTE", b"IDAT"):
            blocks.picture(chunk)
        elif chunk.kind == b"eXIf":
            blocks.exif = chunk.read()
        elif chunk.kind in (b"iTXt", b"tEXt", b"zTXt") and len(blocks.xmp + blocks.iptc) < 16:
            _png_text(blocks, chunk.kind, chunk.read())


def webp(blocks: Blocks) -> None:
    rest = blocks.whole.after(12)
    for _ in range(MOST_PARTS):
        if len(head := rest.read(8)) < 8:
            break
        kind, size = struct.unpack("<4sI", head)
        content = blocks.part(rest.start + 8, size)
        if kind in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            blocks.picture(content)
        elif kind == b"XMP ":
            blocks.xmp.append(content.read())
        elif kind == b"EXIF":
            blocks.exif = content.read()
        rest = rest.after(8 + size + size % 2)


def gif(blocks: Blocks) -> None:
    data = blocks.whole.read()

    def after_palette(flags_at: int, then: int) -> int:
        return then + (6 << (data[flags_at] & 7) if data[flags_at] & 0x80 else 0)

    at = after_palette(10, 13)
    blocks.picture(blocks.part(13, at - 13))
    for _ in range(MOST_PARTS):
        if (head := data[at : at + 14])[:1] not in (b"!", b","):
            break
        is_frame = head.startswith(b",")
        end = after_palette(at + 9, at + 11) if is_frame else at + 2
        while data[end]:
            end += 1 + data[end]
        if is_frame:
            blocks.picture(blocks.part(at, end - at))
        elif head.endswith(b"XMP DataXMP"):
            # The text is not cut into sub-blocks; a ramp of bytes after it leads readers out.
            blocks.xmp.append(data[at + 14 : end].partition(b"\x01\xff")[0])
        at = end + 1


def psd(blocks: Blocks) -> None:
    """The palette and the resources each follow their length. Layers and pixels come last."""
    at = 30 + int.from_bytes(blocks.part(26, 4).read())
    resources = blocks.part(at + 4, int.from_bytes(blocks.part(at, 4).read()))
    blocks.add_resources(resources)
    blocks.picture(blocks.whole.after(resources.end))


def _png_text(blocks: Blocks, kind: bytes, data: bytes) -> None:
    name, _, text = data.partition(b"\0")
    profile = name.lower().removeprefix(b"raw profile type ")
    if name != PNG_XMP and profile not in (b"xmp", b"iptc", b"8bim"):
        return
    packed = kind == b"zTXt" or (kind == b"iTXt" and text[0] == 1)
    text = text[2:].split(b"\0", 2)[2] if kind == b"iTXt" else text[packed:]
    if packed:
        text = zlib.decompressobj().decompress(text, blocks.room)
    if name == PNG_XMP:
        blocks.xmp.append(text)
        return
    # ImageMagick's spelling: an empty line, a name, a length, then lines of hexadecimal.
    text = bytes.fromhex(text.split(b"\n", 3)[3].decode())
    if text.startswith(b"8BIM"):
        blocks.add_resources(Chunk.whole(io.BytesIO(text)))
    else:
        (blocks.xmp if profile == b"xmp" else blocks.iptc).append(text)
