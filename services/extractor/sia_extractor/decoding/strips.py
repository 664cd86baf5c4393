"""Cuts a part out of an image and reduces it strip by strip, so a huge one is never copied."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image

from sia_extractor import resize
from sia_extractor.decoding.flatten import Flattener
from sia_extractor.decoding.orientation import Bounds, Size
from sia_extractor.decoding.page import Pixels

STRIP_PIXELS = 2**20

# A cheap reduced scale is taken even when it falls a little short of the wanted side:
# a quarter of a phone photo's 4032 pixels is 1008.
NEAR_ENOUGH = 15 / 16


def cut(strip: Callable[[Bounds], Image.Image], bounds: Bounds, side: int) -> Pixels:
    """The pixels in `bounds`, at most `side` long. `strip` is asked for them from the top down."""
    factor = max(1, long_side(bounds) // side)
    reduced = [np.asarray(strip(part).reduce(factor)) for part in split(bounds, factor)]
    return resize.fit(np.concatenate(reduced), side)


def cut_array(samples: Pixels, bounds: Bounds, side: int) -> Pixels:
    """`cut` for height x width x channels of grey or RGB, with or without alpha."""
    samples = samples[..., 0] if samples.shape[2] == 1 else samples

    def strip(part: Bounds) -> Image.Image:
        left, top, right, bottom = part
        return Flattener()(Image.fromarray(samples[top:bottom, left:right]))

    return cut(strip, bounds, side)


def split(bounds: Bounds, multiple: int = 1) -> Iterator[Bounds]:
    """Strips that cover `bounds`. The height of all but the last is a multiple of `multiple`."""
    left, top, right, bottom = bounds
    rows = multiple * max(1, STRIP_PIXELS // (right - left) // multiple)
    return ((left, y, right, min(y + rows, bottom)) for y in range(top, bottom, rows))


def long_side(bounds: Bounds) -> int:
    left, top, right, bottom = bounds
    return max(right - left, bottom - top)


def reduction(bounds: Bounds, side: int) -> float:
    """How many times smaller the image may be decoded, for `bounds` to still give `side`."""
    return long_side(bounds) / (side * NEAR_ENOUGH)


def rescale(bounds: Bounds, size: Size, new_size: Size) -> Bounds:
    """The pixels that `bounds`, in an image of `size`, touch in its copy of `new_size`."""
    (left, top, right, bottom), (width, height), (across, down) = bounds, size, new_size
    return (
        left * across // width,
        top * down // height,
        -(-right * across // width),
        -(-bottom * down // height),
    )
