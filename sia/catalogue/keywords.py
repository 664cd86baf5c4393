"""`--keywords`: what people have written in each photo, or in its sidecars, says what it shows."""

import os
from collections.abc import Callable, Iterable, Sequence

from sia.catalogue.hierarchy import labels_of
from sia.catalogue.reading import Labelled, Note, PathLike, warn
from sia.files import RAW_SUFFIX, Photo, Walk
from sia.sources.places import Place, place_of
from sia_shared.domain.asking import asked
from sia_shared.domain.taxonomy import Folder
from sia_shared.errors import BadInput
from sia_shared.formats.numbering import Numbering
from sia_shared.tables.text import listed

Keyworded = tuple[Photo, list[Folder]]


def keyworded(
    photos: PathLike | Iterable[Photo],
    *,
    facets: Sequence[str] = (),
    is_known: Callable[[str], bool] = lambda name: False,
    note: Note = warn,
) -> Labelled:
    """The photos that have keywords, with those as their labels. SIA's own are never among them.

    `photos` may be a folder. If some of the `facets` are keywords, only those below them count. A
    keyword that is on a single photo counts only if it `is_known`.
    """
    from sia.outputs.sidecars import Writer

    found: list[Keyworded] = []
    with Numbering() as unused:
        sidecars = Writer(None, unused)
        for photo in Walk([place_of(photos)]) if isinstance(photos, str | os.PathLike) else photos:
            try:
                found.append((photo, sidecars.keywords_of(photo.path)))
            except BadInput as error:
                note(f"{photo.file} is left out: {error}")
    notes: list[str] = []
    shots = _shots(found, notes)
    labels = labels_of([keywords for _, keywords in shots], asked(facets), is_known, notes)
    if without := [photo.file for (photo, _), own in zip(shots, labels, strict=True) if not own]:
        notes.append(f"Left out photos with no keyword to learn from: {listed(without, 3)}")
    if not any(keywords for _, keywords in shots):
        raise BadInput(
            "no photo has keywords that a person gave, in the file or in a sidecar. A photo manager"
            " keeps them in its own catalogue until it is told to write metadata to the files"
        )
    for sentence in notes:
        note(sentence)
    pairs = zip(shots, labels, strict=True)
    return Labelled((photo.showing(own) for (photo, _), own in pairs if own), len(without))


def _shots(found: list[Keyworded], notes: list[str]) -> list[Keyworded]:
    """Takes a raw file for the JPEG of the same name beside it, which is the same picture."""
    developed: dict[tuple[Place, str], list[Folder]] = {}
    for photo, keywords in found:
        if not RAW_SUFFIX.fullmatch(photo.path.suffix):
            developed.setdefault((photo.path.parent, photo.path.stem), keywords)
    shots, twins = [], []
    for photo, keywords in found:
        twin = developed.get((photo.path.parent, photo.path.stem))
        if twin is not None and RAW_SUFFIX.fullmatch(photo.path.suffix):
            twin += keywords
            twins.append(photo.file)
        else:
            shots.append((photo, keywords))
    if twins:
        notes.append(f"Raw files count once, as the photo of the same name: {listed(twins, 3)}")
    return shots
