"""Photos with the objects that are marked in them, as COCO and Pascal VOC files give them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sia.catalogue.sizes import stored_size, turned_upright
from sia.sources.places import Place
from sia_shared.domain.annotation import Box
from sia_shared.domain.taxonomy import Folder

Corners = tuple[float, float, float, float]
"""Left, top, right and bottom."""
SMALLEST = 16
"""A box with a shorter side than this, in pixels, shows too little to learn from."""


@dataclass(frozen=True)
class Marked:
    """One photo as the file describes it. `size` is (0, 0) if it states none.

    `files` are the names that the photo may have, the likeliest first.
    """

    files: tuple[str, ...]
    size: tuple[float, float]
    page: int = 1
    objects: list[tuple[Folder, Corners | None]] = field(default_factory=list)

    def boxes(self, photo: Place) -> Iterator[tuple[Box, Folder]]:
        """Each object's box in pixels of the upright photo, unless it is tiny or all of it.

        The photo may have been resized since it was marked, or marked as its sensor saw it.
        """
        marked = [(label, corners) for label, corners in self.objects if corners]
        stored, orientation = (marked and self.page == 1 and stored_size(photo)) or (self.size, 1)
        width, height = stored[::-1] if orientation > 4 else stored
        frame = self.size if all(self.size) else (width, height)
        is_unturned = orientation > 4 and (frame[0] - frame[1]) * (width - height) < 0
        for label, (left, top, right, bottom) in marked:
            if all(frame):
                across = (min(max(x / frame[0], 0), 1) for x in (left, right))
                down = (min(max(y / frame[1], 0), 1) for y in (top, bottom))
                points = zip(across, down, strict=True)
                xs, ys = zip(
                    *(turned_upright(*p, orientation * is_unturned) for p in points), strict=True
                )
                left, right = min(xs) * width, max(xs) * width
                top, bottom = min(ys) * height, max(ys) * height
            x, y = max(0, round(left)), max(0, round(top))
            box = x, y, round(right) - x, round(bottom) - y
            if min(box[2:]) >= SMALLEST and box != (0, 0, width, height):
                yield box, label
