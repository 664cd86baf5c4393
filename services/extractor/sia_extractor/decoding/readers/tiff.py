"""TIFF. Pillow reads the plain kinds, and `tiff_colours` those that it would misread or refuse."""

from dataclasses import replace
from typing import BinaryIO

from PIL.ExifTags import Base
from tifffile import COMPRESSION, PHOTOMETRIC, TiffPage

from sia_extractor.decoding.orientation import Orientation
from sia_extractor.decoding.page import Page, Wanted
from sia_extractor.decoding.readers import directories, pillow, raw
from sia_extractor.decoding.readers.raw_sensor import Sensor
from sia_extractor.decoding.readers.tiff_colours import COLOURS, Rendering

PLAIN_COMPRESSIONS = (
    COMPRESSION.NONE,
    COMPRESSION.LZW,
    COMPRESSION.PACKBITS,
    COMPRESSION.DEFLATE,
    COMPRESSION.ADOBE_DEFLATE,
)


def open_page(file: BinaryIO, wanted: Wanted) -> Page:
    families = directories.read(file)
    if any(directories.holds_sensor_data(each) for family in families for each in family):
        return raw.open_page(file, wanted)
    first = families[0][0]
    # A few older cameras mark their raw files in no other way.
    if Base.Make in first.tags and first.is_reduced and Sensor.open(file, wanted):
        return raw.open_page(file, wanted)

    # Thumbnails, the smaller levels of a pyramid and masks are not pages.
    pages = [
        (number, picture)
        for number, family in enumerate(families)
        for picture in [each for each in family if not each.is_reduced and not each.is_mask][:1]
    ] or [(number, family[0]) for number, family in enumerate(families)]
    wanted.check_count(len(pages))
    number, picture = pages[wanted.page - 1]
    size = picture.imagewidth, picture.imagelength
    wanted.check_size(size)
    main = families[number][0]
    exif = directories.exif_of(file, main)
    if picture is main and _is_plain(picture):
        page = pillow.open_page(file, replace(wanted, page=number + 1))
        return replace(page, exif=exif, count=len(pages))
    read = Rendering(picture, wanted).read
    return Page("TIFF", size, Orientation.of(exif), exif, read, len(pages))


def _is_plain(picture: TiffPage) -> bool:
    """Whether it is 8 bits or less in interleaved strips, or in a form that only Pillow knows."""
    if picture.photometric not in COLOURS or picture.bitspersample in (1, 2, 4):
        return True
    colours, extra = len(COLOURS[picture.photometric]), tuple(picture.extrasamples)
    interleaved = picture.shaped[0] == 1
    only_alpha = picture.samplesperpixel <= colours + 1 and (colours == 3 or extra in ((), (2,)))
    if picture.dtype != "uint8" or not interleaved or not only_alpha:
        return False
    if picture.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        return True
    is_stripped = picture.compression in PLAIN_COMPRESSIONS and not picture.is_tiled
    return picture.photometric == PHOTOMETRIC.CIELAB or (
        is_stripped and not picture.parent.is_bigtiff
    )
