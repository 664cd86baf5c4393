"""Stored images as pixels, and the reduced copy that takes the place of a large upload."""

from collections.abc import Collection

from msgspec.structs import replace

from sia_extractor import preview
from sia_extractor.decode import Picture, decode
from sia_extractor.describe import describe
from sia_shared.domain.records import Image, Original
from sia_shared.domain.vectors import Vectors
from sia_shared.queue.step import Step
from sia_shared.settings import MB

KEPT_WHOLE = 4 * MB
SIDE = 1024
LARGEST_COPY = 4096


def load(step: Step, image: Image, side: int = SIDE) -> Picture:
    with step.store.blobs.local(image.blob) as path, path.open("rb") as file:
        return decode(
            file,
            page=1 if image.original else image.page,
            box=image.box,
            max_pixels=step.store.settings.max_pixels,
            full_size=image.original.size if image.original else None,
            side=side,
        )


def described(
    step: Step, image: Image, names: Collection[str], *, example: bool = False
) -> tuple[Picture, Vectors]:
    picture = load(step, image)
    return picture, describe(picture.pixels, names, example=example, boxed=image.box is not None)


def kept(step: Step, image: Image, picture: Picture) -> Image:
    """The image to store once it has been described as `picture`."""
    if image.original or picture.file_size <= KEPT_WHOLE:
        return image
    size, side, pixels = (picture.metadata.width, picture.metadata.height), SIDE, picture.pixels
    if image.box:
        # Large enough for the box to be described again from as many pixels as now.
        side = max(SIDE, min(SIDE * max(size) // max(image.box[2:]), LARGEST_COPY))
        pixels = load(step, replace(image, box=None), side).pixels
    copy = step.keep(preview.jpeg(pixels, side))
    return replace(image, blob=copy, original=Original(image.blob, size))
