"""Looks for the photos that a file of labels names, in a folder and beside that file."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from sia.catalogue.finding import by_endings, found_elsewhere, names_in
from sia.files import LITTER, Photo, Walk, spelt
from sia.sources.places import Place, S3Path
from sia_shared.errors import BadInput


def locate(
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
