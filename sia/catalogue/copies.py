"""Finds the same photo filed in several folders, so that it is sent once with all its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from sia.files import Photo


def gathered(photos: Iterable[Photo]) -> list[Photo]:
    """The first copy of each photo, with the labels of all. Only files of equal size are read."""
    sized = [(photo, photo.size()) for photo in photos]
    files = Counter(dict((photo.path, size) for photo, size in sized).values())  # noqa: C402
    digests = {}
    copies: dict[object, list[Photo]] = defaultdict(list)
    for photo, size in sized:
        if size and files[size] > 1 and photo.path not in digests:
            with suppress(OSError):  # it fails alone when it is sent
                digests[photo.path] = photo.digest()
        copies[digests.get(photo.path, photo.path), photo.page, photo.box].append(photo)
    return [
        first.showing(label for each in (first, *others) for label in each.labels)
        if others
        else first
        for first, *others in copies.values()
    ]
