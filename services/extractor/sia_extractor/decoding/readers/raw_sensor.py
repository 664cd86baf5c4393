"""The sensor's data in a camera raw file, which LibRaw measures and develops."""

import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeGuard

import rawpy
from PIL.ExifTags import Base

from sia_extractor.decoding import srgb, strips
from sia_extractor.decoding.orientation import Bounds, Orientation, Size
from sia_extractor.decoding.page import Pixels, Wanted

ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
SRGB_CURVE = 2.4, 12.92


class Sensor:
    @staticmethod
    def open(file: BinaryIO, wanted: Wanted) -> "Sensor | None":
        """Reads the headers. None if LibRaw does not know the file."""
        path = getattr(file, "name", None)
        file.seek(0)
        with suppress(rawpy.LibRawError):
            # By its path, LibRaw reads only the parts that it needs.
            return Sensor(rawpy.imread(path if _leads_to(path, file) else file), wanted)
        return None

    def __init__(self, raw: rawpy.RawPy, wanted: Wanted) -> None:
        self.raw, sizes = raw, raw.sizes
        self.orientation = Orientation.of({Base.Orientation: ORIENTATION_OF_FLIP[sizes.flip % 8]})
        self._size: Size = sizes.width, sizes.height
        wanted.check_size(self._size)
        self._crop: Size | None = sizes.crop_width, sizes.crop_height
        self._left = sizes.crop_left_margin - sizes.left_margin
        self._top = sizes.crop_top_margin - sizes.top_margin
        if sizes.pixel_aspect != 1 or sizes.height > sizes.raw_height:
            # Its pixels are oblong or lie diagonally, and only developing tells the size.
            height, width = self._developed(half_size=False).shape[:2]
            self._size, self._crop = (width, height), None

    def picture_size(self, stated: Size | None) -> Size:
        """The size without the margin that editors crop.

        What a DNG has `stated` comes first, since LibRaw may lose a row of it.
        """
        for crop in (stated, self._crop) if self._crop else ():
            if crop and 0 < crop[0] <= self._size[0] and 0 < crop[1] <= self._size[1]:
                return crop
        return self._size

    def develop(self, size: Size, bounds: Bounds, side: int) -> Pixels | None:
        """A part of the picture, which is `size` in all. None if LibRaw cannot decode it."""
        try:
            pixels = self._developed(half_size=strips.reduction(bounds, side) >= 2)
        except rawpy.LibRawError:
            return None
        x = min(max(self._left, 0), self._size[0] - size[0])
        y = min(max(self._top, 0), self._size[1] - size[1])
        (left, top, right, bottom), developed = bounds, (pixels.shape[1], pixels.shape[0])
        bounds = strips.rescale((left + x, top + y, right + x, bottom + y), self._size, developed)
        return srgb.convert(strips.cut_array(pixels, bounds, side), None)

    def _developed(self, *, half_size: bool) -> Pixels:
        return self.raw.postprocess(
            half_size=half_size,
            demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG,
            # Asked for a balance that the file lacks, LibRaw guesses one. Daylight is safer.
            use_camera_wb=self.raw.camera_whitebalance[0] > 0,
            gamma=SRGB_CURVE,
            user_flip=0,
        )


def _leads_to(path: object, file: BinaryIO) -> TypeGuard[str]:
    """Whether `path` opens this very file: a stream may carry any name."""
    with suppress(OSError):
        if isinstance(path, str) and path.isascii():
            return os.path.samestat(Path(path).stat(), os.fstat(file.fileno()))
    return False
