"""Tells COCO and Pascal VOC files from tables, reads them, and finds their photos."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

from sia.catalogue.finding import tidied
from sia.catalogue.locating import locate
from sia.catalogue.objects import Marked
from sia.files import Photo
from sia.sources.places import Place

VOC_PHOTOS = "JPEGImages"
"""The folder of photos that stands beside VOC's folder of annotations."""


def has_objects(path: Path) -> bool:
    """Whether it is a folder, JSON or XML, and so no table."""
    return path.is_dir() or _suffix(path) in (".json", ".xml")


def read_objects(path: Path) -> list[Marked]:
    from sia.catalogue import coco, voc

    is_coco = not path.is_dir() and _suffix(path) == ".json"
    return coco.read(path.read_bytes()) if is_coco else voc.read(path)


def located(
    marked: Sequence[Marked], path: Path, folder: Place | None, notes: list[str]
) -> list[Photo]:
    """The photo of each that `path` holds, by the first of its names that is found."""
    beside = path if path.is_dir() else path.parent
    if not folder and (usual := beside.resolve().parent / VOC_PHOTOS).is_dir():
        folder = usual
    names = [[tidied(file) for file in each.files] for each in marked]
    found = locate([file for files in names for file in files], folder, beside, notes)
    photos = []
    for each, files in zip(marked, names, strict=True):
        there = (file for file in files[:-1] if found[file][0].is_file())
        photos.append(Photo(*found[next(there, files[-1])], page=each.page))
    return photos


def _suffix(path: Path) -> str:
    """The suffix that a file's first character calls for, or else the one that it has."""
    if not path.is_file():  # a pipe can be read only once
        return path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(256).removeprefix(BOM_UTF8).lstrip()[:1]
    return {b"{": ".json", b"<": ".xml"}.get(start, path.suffix.lower())
