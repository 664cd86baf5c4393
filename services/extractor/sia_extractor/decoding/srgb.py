"""Conversion to sRGB by the file's own colour profile."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

Pixels = NDArray[Any]
Conversion = Callable[[Pixels], Pixels]

MODES = {(): "L", (3,): "RGB", (4,): "CMYK"}
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))

# A shortcut stands in for a profile only if it is this close on a cube of colours.
PROBE = (np.indices((18, 18, 18)) * 15).astype(np.uint8).reshape(3, 18, -1).transpose(1, 2, 0)
TOLERANCE = 2

# The sRGB tone curve, between 8-bit values and 16-bit linear light.
_VALUES = np.arange(256) / 255
_LIGHT = np.where(_VALUES <= 0.04045, _VALUES / 12.92, ((_VALUES + 0.055) / 1.055) ** 2.4)
TO_LINEAR = np.round(_LIGHT * 65535).astype(np.uint16)
FROM_LINEAR = np.interp(np.arange(65536), TO_LINEAR, np.arange(256)).round().astype(np.uint8)


def convert(pixels: Pixels, profile: object) -> NDArray[np.uint8]:
    """From grey, RGB or CMYK. Like a browser, ignores a profile that is broken or does not fit."""
    mode = MODES[pixels.shape[2:]]
    conversion = _conversion(profile, mode) if isinstance(profile, bytes) else _assume_srgb
    return conversion(pixels)


def is_linear(profile: bytes) -> bool:
    """Whether a grey or RGB profile says that samples are proportional to light."""
    half = np.full((1, 1) if profile[16:20] == b"GRAY" else (1, 1, 3), 128, np.uint8)
    return abs(int(convert(half, profile)[0, 0, 1]) - int(FROM_LINEAR[TO_LINEAR[-1] // 2])) <= 2


def from_light(light: Pixels, profile: bytes = b"") -> NDArray[np.uint8]:
    """Encodes linear light, of which 1 is white. Its primaries are the profile's, or sRGB's."""
    if profile and light.shape[2] == 3 and (matrix := _matrix(profile)) is not None:
        light = cv2.transform(light, matrix)
    deep = (np.nan_to_num(light).clip(0, 1) * 65535 + 0.5).astype(np.uint16)
    return np.asarray(FROM_LINEAR[deep])


@lru_cache(maxsize=16)
def _matrix(data: bytes) -> NDArray[np.float64] | None:
    """From the profile's primaries to sRGB's, unless it is made of tables."""
    with suppress(OSError):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(data))
        if profile.profile.is_matrix_shaper and data[16:20] == b"RGB ":
            return np.linalg.solve(_primaries(SRGB), _primaries(profile)).astype(np.float64)
    return None


@lru_cache(maxsize=16)
def _conversion(data: bytes, mode: str) -> Conversion:
    """The cheapest way to do what the profile says."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(data))
        transform = ImageCms.buildTransform(
            profile,
            SRGB,
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except (OSError, ImageCms.PyCMSError):
        return _assume_srgb
    exact = partial(_transform, transform)
    if (matrix := _matrix(data)) is None:
        return exact
    shortcuts: list[Conversion] = [_assume_srgb, partial(mix_primaries, matrix)]
    wanted = exact(PROBE).astype(int)
    return next((way for way in shortcuts if abs(way(PROBE) - wanted).max() <= TOLERANCE), exact)


def _assume_srgb(pixels: Pixels) -> Pixels:
    return pixels if pixels.shape[2:] == (3,) else np.array(_image(pixels).convert("RGB"))


def mix_primaries(matrix: NDArray[np.float64], pixels: Pixels) -> Pixels:
    """Changes the primaries of pixels with sRGB's tone curve, such as a phone's Display P3."""
    return cv2.LUT(cv2.transform(cv2.LUT(pixels, TO_LINEAR), matrix), FROM_LINEAR)


def _transform(transform: ImageCms.ImageCmsTransform, pixels: Pixels) -> Pixels:
    return np.array(transform.apply(_image(pixels)))


def _primaries(profile: ImageCms.ImageCmsProfile) -> NDArray[np.float64]:
    core = profile.profile
    colorants = core.red_colorant, core.green_colorant, core.blue_colorant
    return np.transpose([colorant[0] for colorant in colorants if colorant])


def _image(pixels: Pixels) -> Image.Image:
    height, width = pixels.shape[:2]
    return Image.frombytes(MODES[pixels.shape[2:]], (width, height), pixels.tobytes())
