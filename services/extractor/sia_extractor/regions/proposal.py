"""Finding an image's foreground, and the boxes that may each hold one subject."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sia_extractor import learned
from sia_extractor.regions import cut
from sia_extractor.regions.cut import Mask
from sia_shared.domain.annotation import Box

LEAST_AREA = 0.015
MOST_CANDIDATES = 6
MARGIN = 0.1


@dataclass(frozen=True)
class Candidate:
    """`box` is in the pixels given, and `area` is the share of them that the subject covers.

    A `guess` may be only part of a subject, or background: it counts if it is recognised.
    """

    box: Box
    area: float
    guess: bool

    def crop(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """What to describe: the box with a margin, as a photograph of the subject would have."""
        x, y, width, height = self.box
        across, down = round(MARGIN * width), round(MARGIN * height)
        return np.ascontiguousarray(
            pixels[max(y - down, 0) : y + height + down, max(x - across, 0) : x + width + across]
        )


@dataclass(frozen=True)
class Proposal:
    foreground: Mask
    subjects: tuple[Candidate, ...]


def propose(pixels: NDArray[np.uint8]) -> Proposal:
    """The foreground's pieces, largest first, then guesses at subjects that those hide or miss."""
    patches = learned.patches(pixels)
    objectness = cut.objectness(patches)
    pieces = _pieces(objectness > 0)
    touching = cut.halves(patches, pieces[0]) if pieces else ()
    missed = cut.inner_side(patches, objectness <= 0) > 0
    guesses = [piece for group in (*touching, missed) for piece in _pieces(group)[:1]]
    candidates = [
        *(_candidate(piece, pixels.shape, guess=False) for piece in pieces),
        *(_candidate(piece, pixels.shape, guess=True) for piece in guesses),
    ]
    return Proposal(cut.enlarge(objectness, pixels.shape), tuple(candidates[:MOST_CANDIDATES]))


def _pieces(group: Mask) -> list[Mask]:
    count, labels = cv2.connectedComponents(group.astype(np.uint8), connectivity=4)
    pieces = (labels == label for label in range(1, count))
    return sorted((p for p in pieces if p.mean() >= LEAST_AREA), key=np.sum, reverse=True)


def _candidate(piece: Mask, shape: tuple[int, ...], *, guess: bool) -> Candidate:
    cells, scale = np.argwhere(piece), np.divide(shape[:2], piece.shape)
    top, left = np.floor(cells.min(axis=0) * scale).astype(int).tolist()
    ends = np.minimum(np.ceil((cells.max(axis=0) + 1) * scale), shape[:2])
    bottom, right = ends.astype(int).tolist()
    return Candidate((left, top, right - left, bottom - top), float(piece.mean()), guess)
