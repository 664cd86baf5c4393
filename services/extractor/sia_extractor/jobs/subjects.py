"""Regions as they are stored: boxes and masks in the full-size image, with their vectors."""

import io
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sia_extractor import regions
from sia_extractor.decode import Picture
from sia_extractor.describe import describe
from sia_extractor.regions.proposal import Candidate
from sia_shared.domain.annotation import Box
from sia_shared.domain.records import Part
from sia_shared.domain.vectors import pack
from sia_shared.errors import BadInput
from sia_shared.wire.api import Drawing


@dataclass(frozen=True)
class Frame:
    """A picture, and the `box` of the full-size image that its pixels show."""

    picture: Picture
    box: Box

    @staticmethod
    def of(picture: Picture, box: Box | None = None) -> "Frame":
        width, height = picture.metadata.width, picture.metadata.height
        x, y, across, down = box or (0, 0, width, height)
        return Frame(picture, (x, y, min(across, width - x), min(down, height - y)))

    @property
    def scale(self) -> NDArray[np.float64]:
        """Full-size pixels to one of the picture's, across and down."""
        return np.divide(self.box[2:], self.picture.pixels.shape[1::-1])

    def part(self, subject: Candidate, names: Collection[str]) -> Part:
        x, y, width, height = subject.box
        start, end = np.rint(np.array([(x, y), (x + width, y + height)]) * self.scale).astype(int)
        full = (*(start + self.box[:2]).tolist(), *np.maximum(end - start, 1).tolist())
        vectors = pack(describe(subject.crop(self.picture.pixels), names))
        return Part(vectors, box=full, area=round(subject.area, 4), guess=subject.guess)

    def png(self, mask: NDArray[np.bool_]) -> bytes:
        canvas = Image.new("1", (self.picture.metadata.width, self.picture.metadata.height))
        canvas.paste(Image.fromarray(mask).resize(self.box[2:]), self.box[:2])
        canvas.save(file := io.BytesIO(), "PNG", compress_level=1)
        return file.getvalue()


def propose(frame: Frame, names: Collection[str]) -> tuple[tuple[Part, ...], bytes]:
    """The candidate subjects, for the ranker to merge, and the foreground as a PNG."""
    proposal = regions.propose(frame.picture.pixels)
    parts = tuple(frame.part(each, names) for each in proposal.subjects)
    return parts, frame.png(proposal.foreground)


def refine(frame: Frame, drawing: Drawing, names: Collection[str]) -> tuple[Part, bytes]:
    """The subject that a person marked in a whole image, and its mask as a PNG."""
    pixels, (x, y, width, height) = frame.picture.pixels, drawing.box
    left, top = (np.array((x, y)) // frame.scale).astype(int).tolist()
    end = np.minimum(np.ceil((x + width, y + height) / frame.scale), pixels.shape[1::-1])
    right, bottom = end.astype(int).tolist()
    if not (width and height and left < right and top < bottom):
        raise BadInput(f"the box {x},{y},{width},{height} covers no part of the image")
    on, off = (
        [(np.array(stroke) // frame.scale).astype(int).tolist() for stroke in strokes]
        for strokes in (drawing.foreground, drawing.background)
    )
    mask = regions.refine(pixels, (left, top, right - left, bottom - top), on, off)
    left, top, right, bottom = Image.fromarray(mask).getbbox() or (left, top, right, bottom)
    box = (left, top, right - left, bottom - top)
    return frame.part(Candidate(box, float(mask.mean()), guess=False), names), frame.png(mask)
