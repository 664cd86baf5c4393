"""`--boxes`: a table that says where to look in each photo."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import normpath
from unicodedata import normalize

from sia.catalogue.finding import by_endings, file_in, found_elsewhere
from sia.catalogue.geometry import Geometry
from sia.catalogue.reading import Note, PathLike, naming, open_table, warn
from sia.files import Photo, Walk
from sia.sources.places import Place, place_of, real
from sia_shared.domain.annotation import Box
from sia_shared.domain.taxonomy import Folder
from sia_shared.errors import BadInput
from sia_shared.tables.layouts import Choices
from sia_shared.tables.table import Row
from sia_shared.tables.text import as_paths, listed, on_lines

Boxes = dict[Box | None, set[Folder]]
"""A photo's boxes, each with its rows' further cells, one of which may be its concept."""


def with_boxes(
    photos: PathLike | Iterable[Photo],
    table: PathLike,
    *,
    columns: Choices | None = None,
    note: Note = warn,
) -> Iterator[Photo]:
    """Each photo once for each of its boxes, or whole if the table has no row for it.

    `photos` may be a folder. `columns` says which heading plays which part, as in `{"x": "col"}`.
    """
    path = Path(table)
    given = list(Walk([place_of(photos)]) if isinstance(photos, str | os.PathLike) else photos)
    boxes: dict[Place, Boxes] = defaultdict(lambda: defaultdict(set))
    with naming(path):
        read, chosen = open_table(path, "boxes", columns)
        notes = list(read.notes)
        pairs = _pairs(read.rows, given, path.parent, notes)
        geometry = Geometry(read, chosen, [photo.path for _, photo in pairs])
        notes[:0] = geometry.notes
        for row, photo in pairs:
            named = boxes[photo.path][geometry.box(row, photo.path)]
            named.update(as_paths([cell])[0] for cell in row.others.values())
        if not boxes:
            first = f"its first names {read.rows[0]['file']!r}" if read.rows else "it is empty"
            raise BadInput(f"no row names any of the photos; {first}")
    if whole := [photo.file for photo in given if photo.path not in boxes]:
        notes.append(f"Photos that have no row are taken whole: {listed(whole, 3)}")
    for sentence in notes:
        note(f"{path}: {sentence}")
    return (replace(each, box=box) for each in given for box in _own(each, boxes.get(each.path)))


def _own(photo: Photo, boxes: Boxes | None) -> list[Box | None]:
    """The boxes whose rows name the photo's concept, if any do, and otherwise all."""
    if not boxes:
        return [photo.box]
    return [box for box, named in boxes.items() if photo.concept in named] or list(boxes)


def _pairs(
    rows: Sequence[Row], photos: Sequence[Photo], beside: Path, notes: list[str]
) -> list[tuple[Row, Photo]]:
    """Each row with its photo: by its path from the table's folder, its `file`, or its ending."""
    by_path, by_file = defaultdict(list), defaultdict(list)
    for photo in photos:
        followed = real(photo.path.parent) / photo.path.name
        for spelling in {_key(photo.path.absolute()), _key(followed)}:
            by_path[spelling].append(photo)
        by_file[_key(photo.file)].append(photo)
    folder = os.path.realpath(beside)
    files = {row.line: file_in(row) for row in rows}
    found = {file: by_path.get(_key(Path(folder, file)), []) for file in files.values()}
    claimed = {photo.path for each in found.values() for photo in each}
    for file in [file for file in found if not found[file]]:
        found[file] = [each for each in by_file.get(_key(file), []) if each.path not in claimed]
    elsewhere = {file for file in found if not found[file] and os.path.lexists(Path(folder, file))}
    guessed = by_endings(
        [file for file in found if not found[file] and file not in elsewhere], photos
    )
    sure = {file: each for file, each in guessed.items() if len(each) == 1}
    found |= sure
    notes += found_elsewhere({file: each[0].file for file, each in sure.items()})
    lost = defaultdict(list)
    for line, file in files.items():
        if not found[file]:
            why = "could mean several photos" if file in guessed else "name no photo"
            lost["name a file that was not given" if file in elsewhere else why].append(line)
    for why, lines in lost.items():
        notes.append(f"Left out rows that {why}, such as {files[lines[0]]!r}: {on_lines(lines)}")
    return [(row, photo) for row in rows for photo in found[files[row.line]]]


def _key(path: Place | str) -> str:
    """A Mac spells accents in file names differently from the spreadsheet that lists them."""
    return normalize("NFC", normpath(str(path)))
