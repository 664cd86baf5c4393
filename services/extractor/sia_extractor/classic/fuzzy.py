"""The fuzzy 24-colour histogram that CEDD and FCTH fill for each of their texture classes."""

import numpy as np

from sia_extractor.classic import levels
from sia_extractor.classic.grid import cell_sums
from sia_extractor.classic.kernel import Bytes, Integers, Reals, kernel

WHITE, GREY, BLACK, FIRST_HUE = range(4)
HUES = 7  # red, orange, yellow, green, cyan, blue, magenta: each light, normal or dark

# Across each ramp one fuzzy set fades into the next. Hue ends where it began, in red.
HUE_RAMPS = ((5, 10), (35, 50), (70, 85), (150, 165), (195, 205), (265, 280), (315, 330))
HUE_POSITION = np.sum([np.interp(np.arange(360), ramp, (0, 1)) for ramp in HUE_RAMPS], axis=0)
ABOVE_LOW, ABOVE_MID, ABOVE_HALF = (
    np.interp(np.arange(256), ramp, (0, 1)) for ramp in ((10, 75), (180, 220), (68, 188))
)


def histogram(
    planes: Bytes, rows: Integers, columns: Integers, classes: Reals, millionths: Reals
) -> Integers:
    """Adds each block's mean colour to the texture classes that it belongs to, and quantises.

    `classes` holds memberships by class, row and column; `millionths` each class's eight levels.
    """
    sums = cell_sums(planes, rows, columns).reshape(3, -1)
    colors = np.zeros((sums.shape[1], 24))
    _fuzzify(sums, rows[1] * columns[1], colors)
    bins = classes.reshape(len(classes), -1) @ colors
    return levels.nearest(bins / bins.sum(), millionths / 1e6).ravel()


@kernel
def _fuzzify(sums: Integers, area: int, colors: Reals) -> None:
    for block in range(len(colors)):
        red, green, blue = sums[0, block] // area, sums[1, block] // area, sums[2, block] // area
        hue, saturation, value = _hsv(red, green, blue)
        vivid, lit, bright = ABOVE_LOW[saturation], ABOVE_LOW[value], ABOVE_MID[value]
        pale, dim, medium = 1 - vivid, 1 - lit, min(lit, 1 - bright)

        deep, high = ABOVE_HALF[saturation], ABOVE_HALF[value]
        light, normal = min(1 - deep, high), min(deep, high)
        dark = min(1 - deep, 1 - high) + min(deep, 1 - high)

        # A rule is as strong as its weakest condition. Only two neighbouring hues can hold at all.
        position = HUE_POSITION[hue]
        for name in range(int(position), int(position) + 2):
            member = 1 - abs(position - name)
            colors[block, WHITE] += min(member, pale, bright)
            colors[block, GREY] += min(member, pale, medium)
            colors[block, BLACK] += min(member, pale, dim) + min(member, vivid, dim)
            colored = min(member, vivid, medium) + min(member, vivid, bright)
            first = FIRST_HUE + 3 * (name % HUES)
            colors[block, first] += colored * light
            colors[block, first + 1] += colored * normal
            colors[block, first + 2] += colored * dark


@kernel
def _hsv(red: int, green: int, blue: int) -> tuple[int, int, int]:
    """The descriptors' own HSV, whose hues are mostly one degree below the textbook's."""
    largest, smallest = max(red, green, blue), min(red, green, blue)
    spread = largest - smallest
    if spread == 0:
        return 0, 0, largest
    if red == largest:
        hue = (0 if green >= blue else 359) + 60 * (green - blue) / spread
    elif green == largest:
        hue = 119 + 60 * (blue - red) / spread
    else:
        hue = 239 + 60 * (red - green) / spread
    return int(hue), int(255 - 255 * (smallest / largest)), largest
