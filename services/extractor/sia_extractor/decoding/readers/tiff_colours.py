"""Turns a TIFF's samples into a picture: planar, tiled, deep, signed, float or of many bands."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffPage

from sia_extractor.decoding import cicp, levels, srgb, strips
from sia_extractor.decoding.flatten import Flattener
from sia_extractor.decoding.orientation import Bounds
from sia_extractor.decoding.page import Pixels, Wanted
from sia_extractor.decoding.readers.tiff_samples import Samples

COLOURS: dict[int, str] = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.CIELAB: "LAB",
}
"""Pillow's mode for each photometric interpretation."""

GDAL_METADATA, GDAL_NO_DATA = 42112, 42113
BAND_NAME = re.compile(r'<Item [^>]*sample="(\d+)"[^>]*>(red|green|blue)<', re.IGNORECASE)

# Values that span less than this share of their customary range are stretched. A photo with so
# little contrast would show nothing; a survey's readings seldom fill the range.
PHOTO_SPAN, SURVEY_SPAN = 1 / 16, 1 / 4


class Rendering:
    """Shows one picture of a TIFF. What has no data is black, and what is transparent is white."""

    def __init__(self, picture: TiffPage, wanted: Wanted) -> None:
        self._picture, self._profile = picture, picture.iccprofile or b""
        self._mode, bands, alpha = _choose_bands(picture)
        self._samples = Samples(picture, bands + alpha, wanted)
        self._colours, self._has_alpha = len(bands), bool(alpha)
        self._no_data = None
        with suppress(KeyError, ValueError):
            self._no_data = float(picture.tags[GDAL_NO_DATA].value)
        dtype = self._samples.dtype
        self._whole_numbers = dtype.kind == "u" and dtype.itemsize <= 2
        self._white = 2**picture.bitspersample - 1 if self._whole_numbers else 1
        self._is_light = dtype.kind == "f" and bool(self._profile) and srgb.is_linear(self._profile)

    def read(self, bounds: Bounds, side: int) -> Pixels:
        pixels = strips.cut(self._strip, bounds, side)
        return cicp.convert(pixels, None if self._is_light else self._profile)

    def _strip(self, bounds: Bounds) -> Image.Image:
        values, mode = self._samples.read(bounds), self._mode
        pixels = self._to_8_bits(values[..., : self._colours])
        if self._picture.photometric == PHOTOMETRIC.MINISWHITE:
            pixels = ~pixels
        if self._has_alpha:
            pixels = np.dstack([pixels, self._opacity(values[..., -1])])
            mode += "a" if EXTRASAMPLE.ASSOCALPHA in self._picture.extrasamples else "A"
        image = Image.frombytes(mode, (pixels.shape[1], pixels.shape[0]), pixels.tobytes())
        return Flattener()(image.convert(mode.upper()) if mode.endswith("a") else image)

    def _to_8_bits(self, values: NDArray[Any]) -> Pixels:
        if self._is_light:
            return srgb.from_light(values.astype(np.float32), self._profile)
        black, white = self._levels
        if (black, white) == (0, 255) and values.dtype == np.uint8:
            return values
        is_deep_colour = (black, white) == (0, 65535) and self._mode != "L" and self._whole_numbers
        if is_deep_colour and not self._no_data:
            return np.asarray(values >> 8, np.uint8)
        known = levels.has_data(values, self._no_data)
        if self._whole_numbers:  # one band alone may reach the marker by being bright
            known = np.asarray(known.any(axis=2, keepdims=True))
        values = np.where(known, values, 0).astype(np.result_type(values, np.float32))
        scaled = ((values - black) * (255 / (white - black))).clip(0, 255).round()
        return np.asarray(scaled * known, np.uint8)

    def _opacity(self, alpha: NDArray[Any]) -> NDArray[Any]:
        if not self._whole_numbers or self._levels != (0, self._white):
            # Beside readings it is a mask, in which 1 or 255 may be opaque.
            return np.asarray((np.nan_to_num(alpha).clip(0, 1) * 255.0).round(), np.uint8)
        return np.asarray(alpha >> max(0, self._picture.bitspersample - 8), np.uint8)

    @cached_property
    def _levels(self) -> tuple[float, float]:
        """Black and white, the same for every band and for any box."""
        picture = self._picture
        is_photo = bool(self._profile) or self._mode in ("CMYK", "LAB")
        if self._whole_numbers and (self._white <= 255 or is_photo):
            return 0, self._white
        is_multiband = picture.samplesperpixel > len(COLOURS[picture.photometric]) + self._has_alpha
        is_survey = is_multiband or picture.is_geotiff or self._no_data is not None
        span = SURVEY_SPAN if is_survey else PHOTO_SPAN
        return levels.choose(self._readings(), self._white, span, self._whole_numbers)

    def _readings(self) -> Iterator[NDArray[Any]]:
        """The values that will be seen, strip by strip."""
        for part in strips.split((0, 0, self._picture.imagewidth, self._picture.imagelength)):
            values = self._samples.read(part)
            colours = values[..., : self._colours]
            seen = levels.has_data(colours, self._no_data)
            if self._has_alpha:
                seen &= values[..., -1:] > 0
            yield colours if seen.all() else colours[seen]


def _choose_bands(picture: TiffPage) -> tuple[str, list[int], list[int]]:
    """Pillow's mode for the colours, the bands that hold them, and the alpha band if any."""
    mode, count = COLOURS[picture.photometric], picture.samplesperpixel
    kinds = picture.extrasamples
    alphas = [band for band, kind in enumerate(kinds, count - len(kinds)) if kind]
    others = [band for band in range(count) if band not in alphas]
    if mode == "L" and len(others) >= 3:
        mode = "RGB"
    description = str(picture.tags.valueof(GDAL_METADATA, ""))
    named = {name.lower(): int(band) for band, name in BAND_NAME.findall(description)}
    if mode == "RGB" and len(named) == 3 and set(named.values()) <= set(others):
        others = [named["red"], named["green"], named["blue"]]
    return mode, others[: len(mode)], alphas[:1] if mode in ("L", "RGB") else []
