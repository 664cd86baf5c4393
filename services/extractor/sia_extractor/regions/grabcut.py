"""Turning a person's box and strokes into a mask, by GrabCut."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from sia_extractor import learned, resize
from sia_extractor.regions import cut
from sia_extractor.regions.cut import Mask
from sia_shared.domain.annotation import Box
from sia_shared.errors import BadInput

Stroke = Sequence[tuple[int, int]]
"""The x and y of points along a line."""

CONTEXT = 0.25
"""How much around the box, as a share of its size, shows what the background is like."""
SIDE = 320
"""GrabCut works on at most this many pixels across."""
BAND = 9
"""How many of those pixels GrabCut may move the edge that the patches give."""
BRUSH = 0.01
"""A stroke's width, as a share of the image's long side."""
TRUST = {"cut": 0.3, "box": 1.0, "stroke": 20.0}
CLEARLY = 1.25


def refine(
    pixels: NDArray[np.uint8],
    box: Box,
    foreground: Sequence[Stroke] = (),
    background: Sequence[Stroke] = (),
) -> Mask:
    """The subject in `box`. Strokes are obeyed, even outside it; where two cross, background."""
    shape = pixels.shape[:2]
    inside = np.zeros(shape, bool)
    inside[_window(box, 0)] = True
    if not inside.any():
        raise BadInput(f"the box {box} lies outside the image of {shape[1]}x{shape[0]} pixels")
    dropped = _paint(background, shape)
    kept = _paint(foreground, shape) & ~dropped

    around = _window(box, CONTEXT)
    patches = learned.patches(pixels[around])
    guess = _guess(patches, inside[around], kept[around], dropped[around])
    mask = np.zeros(shape, bool)
    mask[around] = _snap(pixels[around], guess, kept[around], (dropped | ~inside)[around])
    return mask & inside & ~dropped | kept


def _window(box: Box, margin: float) -> tuple[slice, slice]:
    x, y, width, height = box
    across, down = round(margin * width), round(margin * height)
    return (
        slice(max(y - down, 0), max(y + height + down, 0)),
        slice(max(x - across, 0), max(x + width + across, 0)),
    )


def _paint(strokes: Sequence[Stroke], shape: tuple[int, ...]) -> Mask:
    canvas = np.zeros(shape, np.uint8)
    # The first point is doubled so that a single one leaves a dot.
    lines = [np.array([stroke[0], *stroke], np.int32) for stroke in strokes if stroke]
    cv2.polylines(canvas, lines, False, 1, max(round(BRUSH * max(shape)), 1))
    return canvas > 0


def _guess(patches: cut.Field, inside: Mask, kept: Mask, dropped: Mask) -> cut.Field:
    """The unaided cut, corrected by spreading what is known to patches that look alike."""
    within, wanted, unwanted = (_coverage(m, patches.shape) for m in (inside, kept, dropped))
    unaided = cut.inner_side(patches, np.ones(within.shape, bool)) > 0
    one, other = (within[side].sum() / max(side.sum(), 1) for side in (unaided, ~unaided))
    if other > CLEARLY * one:  # the box is around what the cut took for background
        unaided = ~unaided
    labels = np.where(unaided & (within > 0), np.float32(1), np.float32(-1))
    trust = np.where(within > 0, TRUST["cut"], TRUST["box"])
    for strokes, label in ((wanted, 1), (unwanted, -1)):
        labels[strokes > 0], trust[strokes > 0] = label, TRUST["stroke"]
    return cut.spread(patches, labels, trust)


def _snap(pixels: NDArray[np.uint8], guess: cut.Field, kept: Mask, dropped: Mask) -> Mask:
    """Moves the guess's edge to where the colours change."""
    small = resize.fit(pixels, SIDE)
    likely = cut.enlarge(guess, small.shape).astype(np.uint8)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * BAND + 1, 2 * BAND + 1))
    labels = np.where(likely, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[cv2.erode(likely, disc) > 0] = cv2.GC_FGD
    labels[cv2.dilate(likely, disc) == 0] = cv2.GC_BGD
    labels[_coverage(kept, small.shape) > 0.5] = cv2.GC_FGD
    labels[_coverage(dropped, small.shape) > 0.5] = cv2.GC_BGD
    subject = (cv2.GC_FGD, cv2.GC_PR_FGD)
    if 0 < np.isin(labels, subject).mean() < 1:  # it learns the colours of both sides
        cv2.setRNGSeed(0)
        models = np.zeros((1, 65)), np.zeros((1, 65))
        cv2.grabCut(small, labels, (0, 0, 0, 0), *models, 2, cv2.GC_INIT_WITH_MASK)
    return cut.enlarge(np.isin(labels, subject) - np.float32(0.5), pixels.shape)


def _coverage(mask: Mask, shape: tuple[int, ...]) -> cut.Field:
    size = shape[1], shape[0]
    return np.asarray(cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA))
