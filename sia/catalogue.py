"""Tables about photos: where to look in them (`--boxes`) and what they show (`--labels`)."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import tee
from pathlib import Path
from posixpath import normpath
from unicodedata import normalize

from sia.files import Photo
from sia_shared.domain.annotation import Box
from sia_shared.errors import BadInput
from sia_shared.tables.table import Columns, Row, read_table

FILE: Columns = {"file": ("file name", "image", "photo", "path")}
BOX: Columns = {"x": ("left",), "y": ("top",), "width": ("w",), "height": ("h",)}
CONCEPT: Columns = {"concept": ("label", "class", "category")}


def with_boxes(photos: Iterable[Photo], csv: Path) -> Iterator[Photo]:
    """Each photo once for each of its boxes, or whole if it has no row.

    A row names a photo by its path from the CSV's folder, or else by its `file`.
    """
    by_path: dict[str, dict[Box | None, None]] = defaultdict(dict)
    by_file: dict[str, dict[Box | None, None]] = defaultdict(dict)
    folder = os.path.realpath(csv.parent)
    with _naming(csv):
        rows = read_table(csv.read_bytes(), {**FILE, **BOX})
        for row in rows:
            file, box = _file(row), _box(row)
            by_path[_key(Path(folder, file))][box] = by_file[_key(file)][box] = None

    def boxes(photo: Photo) -> Iterable[Box | None]:
        real = Path(os.path.realpath(photo.path.parent), photo.path.name)
        paths = (_key(photo.path.absolute()), _key(real))
        return by_path.get(paths[0]) or by_path.get(paths[1]) or by_file.get(_key(photo.file), ())

    photos, ahead = tee(photos)
    if not any(map(boxes, ahead)):
        first = f"its first names {rows[0]['file']!r}" if rows else "it is empty"
        raise BadInput(f"{csv}: no row names any of the photos; {first}")
    return (replace(photo, box=box) for photo in photos for box in boxes(photo) or [photo.box])


def labelled(csv: Path, folder: Path | None) -> list[Photo]:
    """The photos that the table gives a concept, looked for in `folder` and then beside the CSV."""
    folders = [folder, csv.parent] if folder else [csv.parent]
    photos = []
    with _naming(csv):
        for row in read_table(csv.read_bytes(), {**FILE, **CONCEPT}):
            names = (name.strip() for name in re.split(r"\s>\s", row["concept"]))
            if concept := tuple(filter(None, names)):
                photos.append(Photo(_locate(_file(row), folders), _file(row), concept=concept))
        if not photos:
            raise BadInput("no row gives a file a concept")
    return list(dict.fromkeys(photos))


def _file(row: Row) -> str:
    if not row["file"] or "\0" in row["file"]:
        raise BadInput(f"line {row.line} names no file")
    return normpath(row["file"].replace("\\", "/"))


def _box(row: Row) -> Box | None:
    if not any(row[column] for column in BOX):
        return None
    x, y, width, height = (_pixels(row, column) for column in BOX)
    if min(width, height) < 1 or max(width, height) == 1:
        raise BadInput(f"line {row.line}: the box is empty; give it in pixels, not as fractions")
    return round(x), round(y), round(width), round(height)


def _pixels(row: Row, column: str) -> float:
    text = row[column]
    problem = f"line {row.line}: {column} is {text!r}"
    if re.fullmatch(r"[1-9][0-9]?(,[0-9]{3}|\.(?!000)[0-9]{3})", text):
        raise BadInput(f"{problem}, which may be thousands or a fraction; write whole pixels")
    if not re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?([eE][+-]?0?[0-9])?", text):
        raise BadInput(f"{problem}; it should be a number of pixels, 0 or more")
    return float(text.replace(",", "."))


def _key(path: Path | str) -> str:
    """A Mac spells accents in file names differently from the spreadsheet that lists them."""
    return normalize("NFC", normpath(path))


def _locate(file: str, folders: list[Path]) -> Path:
    spellings = (file, normalize("NFC", file), normalize("NFD", file))
    paths = [folder / spelling for folder in folders for spelling in spellings]
    return next(filter(os.path.lexists, paths), paths[0])


@contextmanager
def _naming(csv: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot read {csv}: {error.strerror}") from error
    except BadInput as error:
        raise BadInput(f"{csv}: {error}") from None
