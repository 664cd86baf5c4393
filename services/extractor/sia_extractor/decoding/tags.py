"""Reads the block of EXIF tags out of a file. A broken block is left out."""

from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.ImageFile import ImageFile

from sia_extractor.decoding.page import DAMAGE, Exif

MAIN_TAGS = (
    Base.Orientation,
    Base.Artist,
    Base.Make,
    Base.Model,
    Base.DateTime,
    Base.DateTimeOriginal,  # where raw files that follow TIFF/EP have it
)


def of_image(image: ImageFile) -> Exif:
    return _exif(image.getexif)


def exif_in_block(block: bytes) -> Exif:
    return _exif(lambda: _parse(block))


def first_directory(block: bytes) -> Exif:
    """All the tags of a block's first directory, whatever their kind."""
    with suppress(*DAMAGE):
        return dict(_parse(block))
    return {}


def exif_in_tiff(file: BinaryIO, offset: int, byte_order: str, big: bool) -> Exif:
    """The tags of the directory at `offset` in a file that is laid out like a TIFF."""

    def load() -> Image.Exif:
        exif = Image.Exif()
        exif.endian, exif.bigtiff = byte_order, big
        exif.load_from_fp(file, offset)
        return exif

    return _exif(load)


def _parse(block: bytes) -> Image.Exif:
    exif = Image.Exif()
    exif.load(block)
    return exif


def _exif(load: Callable[[], Image.Exif]) -> Exif:
    tags: Exif = {}
    with suppress(*DAMAGE):
        exif = load()
        tags |= {tag: exif[tag] for tag in MAIN_TAGS if tag in exif}
        tags = exif.get_ifd(IFD.Exif) | tags
        tags[IFD.GPSInfo] = exif.get_ifd(IFD.GPSInfo)
    return tags
