"""The geometry of boxes."""

from sia_shared.domain.annotation import Box


def area(box: Box) -> int:
    return box[2] * box[3]


def overlap(first: Box, second: Box) -> int:
    """The area that two boxes share."""
    width, height = (
        min(first[i] + first[i + 2], second[i] + second[i + 2]) - max(first[i], second[i])
        for i in (0, 1)
    )
    return max(0, width) * max(0, height)
