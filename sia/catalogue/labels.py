"""`--labels`: a table, a COCO file or Pascal VOC files that say what each photo shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sia.catalogue import columns as tabular
from sia.catalogue.finding import file_in
from sia.catalogue.locating import locate
from sia.catalogue.marked import has_objects, located, read_objects
from sia.catalogue.reading import Labelled, Note, PathLike, naming, warn
from sia.files import Photo
from sia.sources.places import Place, S3Path, place_of
from sia_shared.domain.asking import in_force
from sia_shared.domain.taxonomy import Folder
from sia_shared.errors import BadInput
from sia_shared.tables.layouts import Choices
from sia_shared.tables.text import listed


def labelled(
    table: PathLike,
    folder: PathLike | S3Path | None = None,
    *,
    columns: Choices | None = None,
    facets: Sequence[str] = (),
    several: bool = False,
    regions: bool = True,
    note: Note = warn,
) -> Labelled:
    """The photos that a file gives labels, looked for in `folder` and then beside the file.

    `columns` says which heading plays which part, as in `{"concept": "species"}`. `facets` and
    `several` are as in the collection's settings. With `regions`, each box of a COCO or VOC file
    follows its photo. A photo that is not found is listed all the same, so that it fails alone
    when it is sent.
    """
    path, top = Path(table), place_of(folder) if folder else None
    notes: list[str] = []
    asked = in_force(facets, several=several)
    with naming(path):
        if has_objects(path):
            photos = _of_objects(path, top, notes, regions=regions)
        else:
            rows = tabular.labels_in(path, columns or {}, asked, notes)
            given = [(file_in(row), labels) for row, labels in rows if labels]
            found = locate([file for file, _ in given], top, path.parent, notes)
            once = _each_once((Photo(*found[file]), labels) for file, labels in given)
            photos = Labelled(once, len(rows) - len(given))
    for sentence in notes:
        note(f"{path}: {sentence}")
    return photos


def _of_objects(path: Path, folder: Place | None, notes: list[str], *, regions: bool) -> Labelled:
    every = read_objects(path)
    if not (marked := [each for each in every if each.objects]):
        raise BadInput("no photo has an object marked in it")
    if empty := [each.files[0] for each in every if not each.objects]:
        notes.append(f"Left out photos in which nothing is marked: {listed(empty, 3)}")
    labels: list[tuple[Photo, list[Folder]]] = []
    for each, photo in zip(marked, located(marked, path, folder, notes), strict=True):
        labels.append((photo, [label for label, _ in each.objects]))
        boxes = each.boxes(photo.path) if regions else ()
        labels += [(replace(photo, box=box), [label]) for box, label in boxes]
    photos = Labelled(_each_once(labels), len(empty))
    if boxed := sum(bool(photo.box) for photo in photos):
        notes.append(f"Took {len(photos) - boxed:,} photos whole, and {boxed:,} boxes as regions")
    return photos


def _each_once(labelled: Iterable[tuple[Photo, Sequence[Folder]]]) -> list[Photo]:
    """Each photo with the labels of all its rows."""
    found: dict[Photo, list[Folder]] = defaultdict(list)
    for photo, labels in labelled:
        found[photo] += labels
    return [photo.showing(labels) for photo, labels in found.items()]
