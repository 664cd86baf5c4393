"""A swatch: small tiles of an image's subject, laid side by side without its backdrop.

Colour descriptors computed on it tell a red shoe on blue from a blue shoe on red.
"""

import cv2
import numpy as np

from sia_extractor.classic.kernel import Bytes, Reals

TILE, GRID, KEPT = 4, 32, 20
"""The image is cut into 32 x 32 tiles of 4 x 4 pixels, and the swatch has 20 x 20 of them."""
BORDER_SHARE = 0.3
"""A colour is backdrop if this share of the image's border has it, so a subject may touch it."""
DISTINCT = 12
"""From this distance to the backdrop, in 8-bit CIELAB, a tile counts in full."""
SPREAD = 0.15
"""Tiles count less away from the middle, by a Gaussian with this deviation in image widths."""

_OFFSETS = (np.arange(GRID) + 0.5) / GRID - 0.5
_CENTRAL = np.exp(-(_OFFSETS[:, None] ** 2 + _OFFSETS**2) / (2 * SPREAD**2))


def swatch(pixels: Bytes) -> Bytes:
    """Each tile appears about as often as it is likely to show the subject. Both images are RGB."""
    small = cv2.resize(pixels, (GRID * TILE, GRID * TILE), interpolation=cv2.INTER_AREA)
    # Where nothing stands out from the backdrop, the middle is the subject.
    totals = np.cumsum((_standing_out(small) + 1e-3) * _CENTRAL)
    chosen = totals.searchsorted((np.arange(KEPT**2) + 0.5) / KEPT**2 * totals[-1])
    tiles = small.reshape(GRID, TILE, GRID, TILE, 3)[chosen // GRID, :, chosen % GRID]
    laid = tiles.reshape(KEPT, KEPT, TILE, TILE, 3).swapaxes(1, 2)
    return np.asarray(laid.reshape(KEPT * TILE, KEPT * TILE, 3), np.uint8)


def _standing_out(small: cv2.typing.MatLike) -> Reals:
    """For each tile, from 0 for the backdrop's colour to 1. A subject's outline counts half."""
    means = cv2.resize(small, (GRID, GRID), interpolation=cv2.INTER_AREA)
    colours = cv2.cvtColor(means, cv2.COLOR_RGB2LAB).astype(np.float32)
    border = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])[::4]
    tiles = colours.reshape(-1, 3)
    squares = np.vecdot(tiles, tiles)[:, None] - 2 * tiles @ border.T + np.vecdot(border, border)
    away = np.sort(squares)[:, int(BORDER_SHARE * len(border))]
    distinct = (away / DISTINCT**2).clip(0, 1).reshape(GRID, GRID)
    return np.asarray((distinct + cv2.erode(distinct, np.ones((3, 3), np.uint8))) / 2, np.float64)
