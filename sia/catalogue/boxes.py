"""`--boxes`: a table, a COCO file or Pascal VOC files that say where to look in each photo."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import normpath
from unicodedata import normalize

from sia.catalogue.finding import by_endings, file_in, found_elsewhere, tidied
from sia.catalogue.geometry import Geometry
from sia.catalogue.marked import has_objects, read_objects
from sia.catalogue.reading import Note, PathLike, naming, open_table, warn
from sia.files import Photo, Walk
from sia.sources.places import Place, place_of, real
from sia_shared.domain.annotation import Box
from sia_shared.domain.taxonomy import Folder, fold
from sia_shared.errors import BadInput
from sia_shared.tables.layouts import Choices
from sia_shared.tables.table import Row
from sia_shared.tables.text import as_paths, listed, on_lines

Boxes = dict[Box | None, set[Folder]]
"""A photo's boxes, each with its rows' further cells, one of which may be its concept."""
Found = list[tuple[Photo, Box | None, Iterable[Folder]]]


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
    notes: list[str] = []
    with naming(path):
        found = (
            _of_objects(path, given) if has_objects(path) else _of_rows(path, given, columns, notes)
        )
    boxes: dict[Place, Boxes] = defaultdict(lambda: defaultdict(set))
    for photo, box, names in found:
        boxes[photo.path][box].update(names)
    if whole := [photo.file for photo in given if photo.path not in boxes]:
        notes.append(f"Photos that have no row are taken whole: {listed(whole, 3)}")
    for sentence in notes:
        note(f"{path}: {sentence}")
    return (boxed for each in given for boxed in _boxed(each, boxes.get(each.path)))


def _of_rows(
    path: Path, photos: Sequence[Photo], columns: Choices | None, notes: list[str]
) -> Found:
    read, chosen = open_table(path, "boxes", columns)
    notes += read.notes
    rows = {row.line: row for row in read.rows}
    if not (
        pairs := _pairs({n: file_in(row) for n, row in rows.items()}, photos, path.parent, notes)
    ):
        first = f"its first names {read.rows[0]['file']!r}" if read.rows else "it is empty"
        raise BadInput(f"no row names any of the photos; {first}")
    geometry = Geometry(read, chosen, [photo.path for _, photo in pairs])
    notes[:0] = geometry.notes
    return [
        (photo, geometry.box(rows[line], photo.path), _named_in(rows[line]))
        for line, photo in pairs
    ]


def _named_in(row: Row) -> Iterator[Folder]:
    """The labels that a row's further cells may be, plain or of their column's facet."""
    for heading, cell in row.others.items():
        yield (path := as_paths([cell])[0])
        yield (heading, *path)


def _of_objects(path: Path, photos: Sequence[Photo]) -> Found:
    marked = read_objects(path)
    found: dict[int, list[Photo]] = defaultdict(list)
    for choice in (0, -1):
        files = {n: tidied(each.files[choice]) for n, each in enumerate(marked) if n not in found}
        for number, photo in _pairs(files, photos, path if path.is_dir() else path.parent, []):
            found[number].append(photo)
    if not found:
        raise BadInput("it names none of the photos")
    pairs = ((marked[number], photo) for number, each in found.items() for photo in each)
    return [(photo, box, [label]) for each, photo in pairs for box, label in each.boxes(photo.path)]


def _boxed(photo: Photo, boxes: Boxes | None) -> Iterator[Photo]:
    """The photo once for each box. A label goes to the boxes that name it, or else to all."""
    if not boxes or not photo.concept:
        yield from (replace(photo, box=box) for box in boxes or [photo.box])
        return
    named = {box: set(map(_folded, names)) for box, names in boxes.items()}
    placed = set().union(*named.values())
    for box, names in named.items():
        if own := [e for e in photo.labels if _folded(e) in names or _folded(e) not in placed]:
            yield replace(photo, box=box).showing(own)


def _folded(label: Folder) -> Folder:
    return tuple(map(fold, label))


def _pairs(
    files: Mapping[int, str], photos: Sequence[Photo], beside: Path, notes: list[str]
) -> list[tuple[int, Photo]]:
    """Each line with its photo: by the path from the table's folder, `file`, or the ending."""
    by_path, by_file = defaultdict(list), defaultdict(list)
    for photo in photos:
        followed = real(photo.path.parent) / photo.path.name
        for spelling in {_key(photo.path.absolute()), _key(followed)}:
            by_path[spelling].append(photo)
        by_file[_key(photo.file)].append(photo)
    folder = os.path.realpath(beside)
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
    return [(line, photo) for line, file in files.items() for photo in found[file]]


def _key(path: Place | str) -> str:
    """A Mac spells accents in file names differently from the spreadsheet that lists them."""
    return normalize("NFC", normpath(str(path)))
