"""Regions' masks, as COCO's run lengths."""

import io
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.PngImagePlugin import PngImageFile
from scipy import ndimage

from sia_shared.domain.annotation import Annotation, Box
from sia_shared.domain.boxes import area
from sia_shared.errors import NotFound

Mask = NDArray[np.bool_]

TOLERANCE = 1.5
"""A piece of foreground is a region's own if their areas differ by no more than this factor."""
COARSE = 512
"""Pieces are told apart at about this many pixels a side, to bound time and memory."""


class Runs(NamedTuple):
    """`counts` go down each column of the image in turn, and start with the background."""

    counts: list[int]
    area: int


def region_masks(
    annotation: Annotation, fetch: Callable[[str, int | None], bytes]
) -> dict[int, Runs]:
    """The masks of the regions that have one, by their number from 1.

    A drawn region's is stored. Found regions share one foreground, and each takes the largest
    piece in its box. One that was found in the background, or within a larger subject, gets none.
    """
    width, height = annotation.metadata.width, annotation.metadata.height
    searched = area(annotation.box or (0, 0, width, height))
    any_found = not all(region.drawn for region in annotation.regions)
    foreground = _read(fetch, annotation.id, None) if any_found else None
    masks = {}
    for position, region in enumerate(annotation.regions):
        whole = _read(fetch, annotation.id, position) if region.drawn else foreground
        if whole is None:
            continue
        x, y, across, down = region.box
        mask = whole[y : y + down, x : x + across]
        mask = mask if region.drawn else _largest_piece(mask)
        covered, expected = int(mask.sum()), region.area * searched
        if covered and (region.drawn or 1 / TOLERANCE <= covered / expected <= TOLERANCE):
            masks[position + 1] = Runs(run_lengths(mask, region.box, width, height), covered)
    return masks


def run_lengths(mask: Mask, box: Box, width: int, height: int) -> list[int]:
    """The runs of an image that is empty but for `mask`, which lies at the corner of `box`."""
    columns, rows = np.nonzero(np.diff(mask.T, axis=1, prepend=False, append=False))
    edges = (columns + box[0]) * height + rows + box[1]
    # A run that goes on in the next column ends and starts at one place.
    places, times = np.unique(edges, return_counts=True)
    counts = np.diff(places[times == 1], prepend=0, append=width * height)
    return [int(count) for count in np.trim_zeros(counts, "b")]


def _read(fetch: Callable[[str, int | None], bytes], id: str, region: int | None) -> Mask | None:
    try:
        # Not `Image.open`, whose limit on size is lower than that of the images SIA takes.
        return np.asarray(PngImageFile(io.BytesIO(fetch(id, region))), bool)
    except NotFound:
        return None


def _largest_piece(mask: Mask) -> Mask:
    step = max(mask.shape) // COARSE + 1
    pieces, count = ndimage.label(mask[::step, ::step])
    if count < 2:
        return mask
    largest = pieces == np.bincount(pieces.ravel())[1:].argmax() + 1
    near = ndimage.binary_dilation(largest, np.ones((3, 3))) if step > 1 else largest
    kept: Mask = near.repeat(step, 0).repeat(step, 1)[: mask.shape[0], : mask.shape[1]]
    return mask & kept
