"""Camera raw files: from a preview that the camera embedded, or else developed by LibRaw."""

from contextlib import suppress
from typing import BinaryIO

from sia_extractor.decoding import strips
from sia_extractor.decoding.orientation import Bounds, Orientation
from sia_extractor.decoding.page import DAMAGE, Page, Pixels, Wanted
from sia_extractor.decoding.readers.raw_contents import Contents
from sia_extractor.decoding.readers.raw_sensor import Sensor
from sia_shared.errors import BadInput

LARGE_PREVIEW = 960
SMALLEST_BOX = 128
"""A box with fewer pixels than this on its long side in the preview is developed instead."""
LAST_RESORT = 512
"""A preview of this size still serves if LibRaw cannot develop the file."""


def open_page(file: BinaryIO, wanted: Wanted) -> Page:
    wanted.check_count(1)
    sensor = Sensor.open(file, wanted)
    contents = Contents(file, sensor.raw if sensor else None, wanted)
    # LibRaw does not open the newest kinds, such as a DNG that is compressed with JPEG XL.
    size = sensor.picture_size(contents.default_crop()) if sensor else contents.stated_size()
    if size is None:
        raise _refusal()
    wanted.check_size(size)
    exif = contents.exif()
    orientation = Orientation.of(exif)
    if sensor and any(sensor.orientation):  # LibRaw also knows the makers' own tags
        orientation = sensor.orientation

    def read(bounds: Bounds, side: int) -> Pixels:
        length = strips.long_side(bounds)
        # The shares of the full size that give all the detail wanted, and the least that will do.
        ample = min(1, side / length) * strips.NEAR_ENOUGH
        least = min(max(LARGE_PREVIEW / max(size), SMALLEST_BOX / length), strips.NEAR_ENOUGH)
        preview = contents.preview(size, orientation, max(ample, least) * max(size))

        def from_preview(needed: float) -> Pixels | None:
            if preview and max(preview.size) >= needed:
                with suppress(*DAMAGE):
                    return preview.read(strips.rescale(bounds, size, preview.size), side)
            return None

        pixels = from_preview(least * max(size))
        if pixels is None and sensor:
            pixels = sensor.develop(size, bounds, side)
        if pixels is None and (pixels := from_preview(LAST_RESORT)) is None:
            raise _refusal()
        return pixels

    return Page("RAW", size, orientation, exif, read)


def _refusal() -> BadInput:
    return BadInput(
        "The camera raw file has no large preview, and is truncated or damaged, or of a kind that "
        "LibRaw cannot develop. Export it as JPEG or TIFF."
    )
