"""MPEG-7 Edge Histogram: how often five types of edge occur in each of 4 x 4 sub-images."""

import math

import cv2
import numpy as np

from sia_extractor.classic import edges, levels
from sia_extractor.classic.grid import cell_sums, cuts, even
from sia_extractor.classic.kernel import Bytes, Integers, kernel

BLOCKS = 1100
LEAST_SIDE = 70
LEAST_STRENGTH = 11
LEVELS = np.array(
    [
        [0.010867, 0.057915, 0.099526, 0.144849, 0.195573, 0.260504, 0.358031, 0.530128],
        [0.012266, 0.069934, 0.125879, 0.182307, 0.243396, 0.314563, 0.411728, 0.564319],
        [0.004193, 0.025852, 0.046860, 0.068519, 0.093286, 0.123490, 0.161505, 0.228960],
        [0.004174, 0.025924, 0.046232, 0.067163, 0.089655, 0.115391, 0.151904, 0.217745],
        [0.006778, 0.051667, 0.108650, 0.166257, 0.224226, 0.285691, 0.356375, 0.450972],
    ]
)


def describe(planes: Bytes) -> Integers:
    grey: Bytes = np.empty_like(planes[0])
    _to_grey(planes, grey)
    grey = _enlarge(grey)
    height, width = grey.shape
    block = max(2, even(math.isqrt(width * height // BLOCKS)))
    rows, columns = cuts(height // block * 2, block // 2), cuts(width // block * 2, block // 2)
    strengths = edges.strengths(cell_sums(grey[np.newaxis], rows, columns)[0] / (block // 2) ** 2)

    sub_image = np.add.outer(4 * rows[:-1:2] // height * 4, 4 * columns[:-1:2] // width)
    has_edge = strengths.max(axis=0) >= LEAST_STRENGTH
    counts = np.bincount((16 * strengths.argmax(axis=0) + sub_image)[has_edge], minlength=80)
    blocks = np.bincount(sub_image.ravel(), minlength=16)
    return levels.nearest(counts.reshape(5, 16) / np.maximum(blocks, 1), LEVELS).T.ravel()


@kernel
def _to_grey(planes: Bytes, grey: Bytes) -> None:
    height, width = grey.shape
    for y in range(height):
        for x in range(width):
            grey[y, x] = (planes[0, y, x] + planes[1, y, x] + planes[2, y, x]) // 3


def _enlarge(grey: Bytes) -> Bytes:
    scale = LEAST_SIDE / min(grey.shape)
    if scale <= 1:
        return grey
    return np.asarray(cv2.resize(grey, None, fx=scale, fy=scale), np.uint8)
