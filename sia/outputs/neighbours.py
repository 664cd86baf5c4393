"""Finds the sidecars beside a photo, and tells whose `x.xmp` is when files share a stem."""

from collections import defaultdict
from functools import lru_cache
from pathlib import PurePath

from sia.files import IMAGE_SUFFIX, RAW_SUFFIX
from sia.outputs.stored import Stored
from sia.sources.places import Place
from sia_shared.formats.xmp.packet import Packet

FOR_EXTENSION = "photoshop:SidecarForExtension"


def is_raw(photo: PurePath | Place) -> bool:
    return RAW_SUFFIX.fullmatch(photo.suffix) is not None


def sidecar_at(path: Place) -> Stored:
    """What is at the path, or at its spelling with `.XMP` if only that exists."""
    if (usual := Stored.at(path)).data is None:
        capitals = Stored.at(path.with_suffix(".XMP"))
        return usual if capitals.data is None else capitals
    return usual


class Neighbours:
    """Lists a folder once, for all the photos in it."""

    def __init__(self) -> None:
        self._suffixes = lru_cache(16)(_suffixes_by_stem)

    def owns(self, photo: Place, short: Packet) -> bool:
        """Whether `x.xmp`, which holds `short`, describes this photo and no other file."""
        named = [PurePath(name).suffix[1:] for name in short.texts("crs:RawFileName")]
        if stated := short.texts(FOR_EXTENSION) or named:
            return stated[0].casefold() == photo.suffix[1:].casefold()
        suffixes = {photo.suffix, *self._suffixes(photo.parent).get(photo.stem, ())}
        if raws := list(filter(RAW_SUFFIX.fullmatch, suffixes)):
            # Lightroom keeps a DNG's settings inside it.
            return photo.suffix == min(raws, key=lambda suffix: (suffix.lower() == ".dng", suffix))
        developed = any(name.startswith("crs:") for name in short.properties())
        return len(suffixes) == 1 and not developed


def _suffixes_by_stem(folder: Place) -> dict[str, list[str]]:
    suffixes = defaultdict(list)
    for path in folder.iterdir() if folder.is_dir() else ():
        if is_raw(path) or IMAGE_SUFFIX.fullmatch(path.suffix):
            suffixes[path.stem].append(path.suffix)
    return suffixes
