"""The directories of a file that is laid out like a TIFF, as most camera raw files are too."""

from typing import BinaryIO

from PIL.ExifTags import Base
from tifffile import PHOTOMETRIC, TiffPage

from sia_extractor.decoding import tags
from sia_extractor.decoding.page import Exif
from sia_shared.formats.embedded.tiff import families

# Those of Sony, Samsung, Nikon, Kodak and Pentax.
RAW_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)
SONY_RAW_TYPE = 0x7000


def read(file: BinaryIO) -> list[list[TiffPage]]:
    """Each main directory, followed by those that it points to."""
    if not (found := list(families(file))):
        raise EOFError("its directory is missing")
    return found


def holds_sensor_data(directory: TiffPage) -> bool:
    return (
        directory.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
        or directory.compression in RAW_COMPRESSIONS
        or Base.CFARepeatPatternDim in directory.tags
        or SONY_RAW_TYPE in directory.tags
    )


def exif_of(file: BinaryIO, directory: TiffPage) -> Exif:
    layout = directory.parent
    return tags.exif_in_tiff(file, directory.offset, layout.byteorder, layout.is_bigtiff)
