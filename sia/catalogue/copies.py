"""Finds the same photo filed in several folders, so that it is sent once with all its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from sia.files import Photo
from sia_shared.domain.taxonomy import Folder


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
    return [_as_one(each) if each[1:] else each[0] for each in copies.values()]


def _as_one(copies: list[Photo]) -> Photo:
    distinct: dict[tuple[Folder, ...], Photo] = {}
    for each in copies:
        distinct.setdefault(each.labels, each)
    photo = copies[0].showing(label for labels in distinct for label in labels)
    return replace(photo, copies=tuple(distinct.values()))
