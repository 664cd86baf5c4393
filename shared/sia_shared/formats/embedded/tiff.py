"""Walks TIFF, and the raw formats that are built on it."""

import logging
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from PIL.ExifTags import Base
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from sia_shared.formats.embedded import segments
from sia_shared.formats.embedded.blocks import TELLING_BYTES, Blocks, bounded

PANASONIC_JPEG = 46

# It logs broken tags, which are left out, and damage, which decoding reports.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def families(file: BinaryIO) -> Iterator[list[TiffPage]]:
    """Each main directory, followed by those that it points to."""
    file.seek(0)
    # As these kinds, it would give frames that have no tags of their own.
    parsed = TiffFile(file, name="", is_lsm=False, is_ndpi=False, is_scanimage=False)
    for main in (each.aspage() for each in parsed.pages):
        yield [main, *(each.aspage() for each in main.pages or ())]


def walk(blocks: Blocks, *, is_raw: bool) -> None:
    pages = list(chain.from_iterable(families(blocks.whole.file)))
    tags = pages[0].tags

    def content(code: int) -> tuple[int, int]:
        return (tag.valueoffset, tag.valuebytecount) if (tag := tags.get(code)) else (0, 0)

    blocks.xmp.append(blocks.part(*content(Base.XMLPacket)).read())
    blocks.iptc.append(blocks.part(*content(Base.IPTCNAA)).read())
    blocks.windows_keywords = blocks.part(*content(Base.XPKeywords)).read()
    blocks.add_resources(blocks.part(*content(Base.ImageResources)))
    if PANASONIC_JPEG in tags:
        segments.jpeg(blocks, content(PANASONIC_JPEG)[0])
        return
    for page in pages:
        # Editors draw a raw file's reduced pictures again when its settings change.
        if not page.is_reduced:
            _add_picture(blocks, page, is_raw or page.photometric == PHOTOMETRIC.CFA)


def _add_picture(blocks: Blocks, page: TiffPage, is_sensors: bool) -> None:
    left = TELLING_BYTES if is_sensors else blocks.whole.end
    for start, size in bounded(zip(page.dataoffsets, page.databytecounts, strict=False)):
        blocks.picture(blocks.part(start, min(size, left)))
        left -= size
