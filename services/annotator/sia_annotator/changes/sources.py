"""Finds the examples that came from the folder or table that is being learned again."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Folder

Steps = tuple[str, ...]
Files = Mapping[str, Sequence[Steps]]
"""Where a listing has each photo, by its image's key."""


class Place(NamedTuple):
    """The file and the folder that an example would have in the listing, had nothing changed.

    `wrapper` is what the listing has above the folder that the example was learned from.
    """

    file: Steps
    folder: Folder
    wrapper: Steps = ()


class _Shift(NamedTuple):
    """The steps that a listing's paths have `lost` or `gained` at their start since last time."""

    lost: Steps = ()
    gained: Steps = ()

    def of(self, path: Steps) -> Steps | None:
        """None for a path outside the listing."""
        return self.gained + path[len(self.lost) :] if starts(path, self.lost) else None


def places(
    examples: Iterable[StoredExample], files: Files, source: str, *, by_folders: bool
) -> dict[str, Place]:
    """By id, the place of each example that the listing speaks for.

    That is so if its source has the listing's path, or lies inside or around it. It is also so if
    most of the source's photos are in the listing, since that is then the source under a new name.
    Only a listing that is labelled `by_folders` speaks for the examples that were.
    """
    by_source = defaultdict(list)
    for example in examples:
        if by_folders or not _is_by_path(example):
            by_source[example.source].append(example)
    found = {}
    for origin, own in by_source.items():
        shift = _by_path(steps(origin), steps(source)) if origin else None
        is_there = shift == _Shift() or (shift and any(_is_at(e, shift, files) for e in own))
        # A table is no folder under a new name, however many of its photos the folder has.
        if not is_there and (not by_folders or any(map(_is_by_path, own))):
            shift = _by_content(own, files) or shift
        if origin is None:
            # These may have come from any number of folders, so only the listed concepts count.
            listed = {each.folder for each in own if photo_of(each) in files}
            own = [each for each in own if each.folder in listed]
        for example in own:
            if shift and (file := shift.of(steps(example.file))):
                folder = composed(example.listed or example.folder or ())
                by_path = _is_by_path(example)
                place = Place(file, file[:-1], shift.gained) if by_path else Place(file, folder)
                found[example.id] = place
    return found


def photo_of(example: StoredExample) -> str:
    return example.image.key if example.image else example.id


def steps(path: str) -> Steps:
    return composed(name for name in path.split("/") if name not in ("", "."))


def composed(names: Iterable[str]) -> Steps:
    return tuple(unicodedata.normalize("NFC", name) for name in names)


def starts(path: Steps, start: Steps) -> bool:
    return path[: len(start)] == start


def ends(path: Steps, end: Steps) -> bool:
    return starts(path[::-1], end[::-1])


def _is_by_path(example: StoredExample) -> bool:
    """Whether the example's folder is the one that its file lay in."""
    return composed(example.listed or example.folder or ()) == steps(example.file)[:-1]


def _by_path(earlier: Steps, now: Steps) -> _Shift | None:
    if starts(earlier, now):
        return _Shift(gained=earlier[len(now) :])
    return _Shift(lost=now[len(earlier) :]) if starts(now, earlier) else None


def _is_at(example: StoredExample, shift: _Shift, files: Files) -> bool:
    return shift.of(steps(example.file)) in files.get(photo_of(example), ())


def _by_content(examples: Sequence[StoredExample], files: Files) -> _Shift | None:
    """The commonest shift among the photos, if most of those that it covers are listed."""
    votes = Counter[_Shift]()
    for example in examples:
        old = steps(example.file)
        for new in files.get(photo_of(example), ()):
            if ends(new, old):
                votes[_Shift(gained=new[: len(new) - len(old)])] += 1
            else:
                votes[_Shift(lost=old[: -len(new)]) if ends(old, new) else _Shift()] += 1
    if not votes:
        return None
    [(shift, _)] = votes.most_common(1)
    covered = [each for each in examples if shift.of(steps(each.file))]
    return shift if 2 * sum(photo_of(each) in files for each in covered) > len(covered) else None
