"""Reads Pascal VOC annotations: an XML file for each photo."""

import math
from pathlib import Path, PurePosixPath, PureWindowsPath

from lxml import etree

from sia.catalogue.objects import Corners, Marked
from sia.files import LITTER, spelt
from sia_shared.errors import BadInput
from sia_shared.tables.text import as_paths, clean

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(path: Path) -> list[Marked]:
    """One file, or all those in a folder. An object that is marked difficult is left out."""
    if not path.is_dir():
        found = [_marked(path, PurePosixPath(path.name))]
    else:
        found = []
        for file in sorted(path.rglob("*.[xX][mM][lL]")):
            name = PurePosixPath(spelt(file.relative_to(path).as_posix()))
            try:
                found += [] if any(map(LITTER.fullmatch, name.parts)) else [_marked(file, name)]
            except BadInput as error:
                raise BadInput(f"{name}: {error}") from None
    if not any(found):
        raise BadInput("there is no Pascal VOC annotation here, which is XML in <annotation>")
    return list(filter(None, found))


def _marked(file: Path, name: PurePosixPath) -> Marked | None:
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise BadInput(f"the XML is damaged: {error.msg}") from None
    if root.tag != "annotation":
        return None
    # Tools find the photo by the XML file's name, so <filename> goes stale when both are renamed.
    stated = PureWindowsPath(_text(root, "filename"))
    names = [name.with_suffix("")] * (stated.stem != name.stem)
    names += [name.parent / stated.name] * bool(stated.name)
    sides = (
        _number(root, each) if _text(root, each) else 0 for each in ("size/width", "size/height")
    )
    marked = Marked(tuple(map(str, names)), (next(sides), next(sides)))
    for each in root.iterfind("object"):
        if not (label := as_paths([_text(each, "name")])[0]):
            raise BadInput(f"the object on line {each.sourceline} has no name")
        if _text(each, "difficult").lower() not in ("1", "true"):
            marked.objects.append((label, _corners(each)))
    return marked


def _corners(marked: etree._Element) -> Corners | None:
    if (box := marked.find("bndbox")) is None:
        return None
    left, top, right, bottom = (_number(box, name) for name in CORNERS)
    # Pixels are counted from 1, and the last is inside the box.
    return min(left, right) - 1, min(top, bottom) - 1, max(left, right), max(top, bottom)


def _text(element: etree._Element, path: str) -> str:
    return clean(element.findtext(path) or "")


def _number(element: etree._Element, path: str) -> float:
    try:
        if math.isfinite(value := float(_text(element, path))):
            return value
    except ValueError:
        pass
    problem = f"{path} near line {element.sourceline} is {_text(element, path)!r}"
    raise BadInput(f"{problem}; it should be a number of pixels")
