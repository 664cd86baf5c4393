"""The directories of a file that is laid out like a TIFF, as most camera raw files are too."""

import logging
from typing import BinaryIO

from PIL.ExifTags import Base
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from sia_extractor.decoding import tags
from sia_extractor.decoding.page import Tags
from sia_shared.domain.chunks import Chunk

# Those of Sony, Samsung, Nikon, Kodak and Pentax.
RAW_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)
SONY_RAW_TYPE = 0x7000

# tifffile logs broken tags, which are left out, and damage, which becomes the job's error.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def read(file: BinaryIO) -> list[list[TiffPage]]:
    """Each main directory, followed by those that it points to."""
    file.seek(0)
    # As these kinds, it would give frames that have no tags of their own.
    parsed = TiffFile(file, name="", is_lsm=False, is_ndpi=False, is_scanimage=False)
    mains = [each.aspage() for each in parsed.pages]
    if not mains:
        raise EOFError("its directory is missing")
    return [[main, *(each.aspage() for each in main.pages or ())] for main in mains]


def holds_sensor_data(directory: TiffPage) -> bool:
    return (
        directory.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
        or directory.compression in RAW_COMPRESSIONS
        or Base.CFARepeatPatternDim in directory.tags
        or SONY_RAW_TYPE in directory.tags
    )


def tags_of(file: BinaryIO, directory: TiffPage) -> Tags:
    def content(code: int) -> bytes:
        if (tag := directory.tags.get(code)) is None:
            return b""
        return Chunk(file, b"", tag.valueoffset, tag.valueoffset + tag.valuebytecount).read()

    layout = directory.parent
    exif = tags.exif_in_tiff(file, directory.offset, layout.byteorder, layout.is_bigtiff)
    return Tags(exif, content(Base.XMLPacket), content(Base.IPTCNAA))
