"""`--labels`: a table that says what each photo shows."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from sia.catalogue.finding import by_endings, file_in, found_elsewhere, names_in
from sia.catalogue.reading import Note, PathLike, naming, open_table, warn
from sia.files import LITTER, Photo, Walk, spelt
from sia.sources.places import Place, S3Path, place_of
from sia_shared.domain.taxonomy import Folder
from sia_shared.errors import BadInput
from sia_shared.tables.layouts import Choices
from sia_shared.tables.table import Row
from sia_shared.tables.text import NOTHING, as_paths, on_lines, slips


def labelled(
    table: PathLike,
    folder: PathLike | S3Path | None = None,
    *,
    columns: Choices | None = None,
    note: Note = warn,
) -> list[Photo]:
    """The photos that a table gives a concept, looked for in `folder` and then beside the table.

    `columns` says which heading plays which part, as in `{"concept": "species"}`. A photo that is
    not found is listed all the same, so that it fails alone when it is sent.
    """
    path = Path(table)
    with naming(path):
        read, _ = open_table(path, "labels", columns)
        notes = [*([] if read.is_plain else [read.parts()]), *read.notes]
        concepts = _concepts(read.rows, notes)
        if not concepts:
            raise BadInput("no row gives a file a concept")
        files = {row.line: file_in(row) for row in read.rows if row.line in concepts}
        top = place_of(folder) if folder else None
        found = _locate(list(files.values()), top, path.parent, notes)
    for sentence in notes:
        note(f"{path}: {sentence}")
    photos = (Photo(*found[file], concept=concepts[line]) for line, file in files.items())
    return list(dict.fromkeys(photos))


def _concepts(rows: Sequence[Row], notes: list[str]) -> dict[int, Folder]:
    """Each row's concept, by line."""
    cells = ["" if row["concept"] in NOTHING else row["concept"] for row in rows]
    written = as_paths(cells)
    meant = slips((name for path in written for name in path), notes)
    paths = [tuple(meant.get(name, name) for name in path) for path in written]
    if without := [row.line for row, path in zip(rows, paths, strict=True) if not path]:
        notes.append(f"Left out rows with no concept: {on_lines(without)}")
    return {row.line: path for row, path in zip(rows, paths, strict=True) if path}


def _locate(
    files: Sequence[str], folder: Place | None, beside: Path, notes: list[str]
) -> dict[str, tuple[Place, str]]:
    """Where each file is, and its name in outputs."""
    folders: list[Place] = [folder, beside] if folder else [beside]
    # One listing of a bucket is far quicker than a request for each row.
    pages = folder.pages() if isinstance(folder, S3Path) else ()
    objects: dict[Place, Place] = {path: path for page in pages for path in page}
    found = {}
    for file in dict.fromkeys(files):
        paths = (each / spelling for each in folders for spelling in (file, normalize("NFD", file)))
        there = (p for p in paths if p in objects or (isinstance(p, Path) and os.path.lexists(p)))
        if path := next(there, None):
            found[file] = (objects.get(path, path), file)
    if not (missing := [file for file in dict.fromkeys(files) if file not in found]):
        return found
    # The table may lie in a home folder, so there only the folders that it names are entered.
    named = None if folder else {name for file in missing for name in names_in(file)}
    matches = by_endings(missing, _files_under(folders[0], named))
    taken = {path for path, _ in found.values()}
    for file, photos in matches.items():
        if len(photos) > 1:
            notes.append(f"{file!r} could be {photos[0].file!r} or {photos[1].file!r}")
        elif photos[0].path not in taken or len(names_in(file)) <= len(names_in(photos[0].file)):
            found[file] = (photos[0].path, photos[0].file)
    if not found:
        doubt = f" ({notes[-1]})" if matches else ""
        raise BadInput(
            f"none of its photos was found in {folders[0]}{doubt}; the first is {files[0]!r}."
            " Give the folder that holds them"
        )
    notes += found_elsewhere({file: found[file][1] for file in missing if file in found})
    return {file: (folders[0] / file, file) for file in missing} | found


def _files_under(top: Place, entered: set[str] | None) -> Iterator[Photo]:
    if isinstance(top, S3Path):
        yield from Walk([top])
        return
    for folder, folders, names in os.walk(top):
        folders[:] = [
            name
            for name in sorted(folders)
            if not LITTER.fullmatch(name) and (entered is None or entered >= set(names_in(name)))
        ]
        for path in (Path(folder, name) for name in sorted(names)):
            yield Photo(path, spelt(str(path.relative_to(top))))
