"""Finds the photo that a row means when its path was written on another computer."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize
from urllib.parse import unquote

from sia.files import Photo
from sia.sources.places import Place
from sia_shared.errors import BadInput
from sia_shared.tables.table import Row

Names = tuple[str, ...]


def file_in(row: Row) -> str:
    """The row's path, with forward slashes."""
    if not row["file"] or "\0" in row["file"]:
        raise BadInput(f"line {row.line} names no file")
    return tidied(row["file"])


def tidied(file: str) -> str:
    """A path or a `file://` address as a path with forward slashes."""
    if file.lower().startswith("file://"):
        file = unquote(file[len("file://") :])
    return posixpath.normpath(file.replace("\\", "/"))


def names_in(path: str | Place) -> Names:
    """A path's names, as Windows and macOS compare them."""
    folded = normalize("NFKC", str(path)).casefold()
    return tuple(name for name in re.split(r"[/\\]", folded) if name not in ("", ".", ".."))


def by_endings(files: Iterable[str], photos: Iterable[Photo]) -> dict[str, list[Photo]]:
    """The photos whose paths end as each file's does, in any letter case. One is a sure match.

    All of the row's path must agree, or all of the photo's own `file`.
    """
    wanted = {file: names for file in files if (names := names_in(file))}
    endings = {names[start:] for names in wanted.values() for start in range(len(names))}
    index: dict[Names, dict[Place, Photo]] = defaultdict(dict)
    for photo in photos:
        *folders, name = names_in(photo.path.absolute()) or ("",)
        for last in {name, posixpath.splitext(name)[0]}:
            for start in range(len(folders), -1, -1):
                if (ending := (*folders[start:], last)) not in endings:
                    break
                index[ending].setdefault(photo.path, photo)
    found: dict[str, list[Photo]] = {}
    partial: dict[str, int] = {}
    for file, names in wanted.items():
        ending = next((names[n:] for n in range(len(names)) if names[n:] in index), ())
        if ending == names:
            found[file] = list(index[ending].values())
        elif ending and len(index[ending]) == 1:
            (photo,) = index[ending].values()
            if len(ending) >= len(names_in(photo.file)):
                found[file], partial[file] = [photo], len(ending)
    for file in _outdone(partial, found, wanted):
        del found[file]
    return found


def found_elsewhere(places: dict[str, str]) -> list[str]:
    """A note on the files that were found by their endings, if there are any."""
    return [
        f"Found {len(places):,} of its photos under other paths, such as {file!r} at {place!r}"
        for file, place in list(places.items())[:1]
    ]


def _outdone(
    partial: dict[str, int], found: dict[str, list[Photo]], wanted: dict[str, Names]
) -> set[str]:
    """The partial matches that other rows put in doubt.

    Every camera has an IMG_0001.JPG. With the folder `north` at hand, `D:/south/IMG_0001.JPG` is
    not in it if other rows say `D:/north`, nor if `D:/east/IMG_0001.JPG` has as good a claim.
    """
    deepest: dict[Place, int] = defaultdict(int)
    for file, photos in found.items():
        folder = photos[0].path.parent
        deepest[folder] = max(deepest[folder], partial.get(file, len(wanted[file])))
    losers = {file for file in partial if partial[file] < deepest[found[file][0].path.parent]}
    claims = defaultdict(set)
    for file in partial.keys() - losers:
        claims[found[file][0].path].add(wanted[file])
    return losers | {file for file in partial if len(claims[found[file][0].path]) > 1}
