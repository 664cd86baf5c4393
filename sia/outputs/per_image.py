"""The formats of one file an image: XMP sidecars and MPEG-7 documents."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from sia.outputs.disk import explained, locked, place, write_under
from sia.outputs.stored import Stored
from sia.sources.places import Place
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput, SiaError, Unavailable
from sia_shared.formats.numbering import Numbering

FETCHES_AT_ONCE = 4
FINGERPRINT = re.compile(rb'<Setting name="fingerprint" value="(\w+)"')

Report = Callable[[str, str], None]
"""Takes a file that failed, and why."""


def write_mpeg7(
    annotations: Iterable[Annotation],
    root: Place,
    fetch: Callable[[Annotation], bytes],
    report: Report,
) -> None:
    """A file's first annotation is `a/1.jpg.xml`, and any further one `a/1.jpg.ID.xml`."""
    _make_folder(root)
    with Numbering() as written:
        for annotation, document in _fetching(annotations, fetch):
            with _failing_alone(annotation, report):
                usual = place(root, annotation.file, ".xml")
                is_first = not _describes_another(usual, annotation) and written.add(str(usual))
                name = annotation.file if is_first else f"{annotation.file}.{annotation.id}"
                write_under(root, name, ".xml", document.result())


def write_sidecars(
    annotated: Iterable[tuple[Annotation, Place | None]], root: Place | None, report: Report
) -> None:
    """Under `root`, or else beside each photo. Annotations of one photo share its sidecar."""
    from sia.outputs.sidecars import Subject, Writer

    if root:
        _make_folder(root)
    with Numbering() as written:
        writer = Writer(root, written)
        for (photo, *_), group in groupby(annotated, lambda each: _photo_of(*each)):
            if not (folder := root or (photo and photo.parent)):
                raise BadInput("search results have no photo to go beside; name a folder with -o")
            annotations = [annotation for annotation, _ in group]
            with _failing_alone(annotations[0], report), locked(folder):
                writer.write(Subject(annotations, photo))


def _photo_of(annotation: Annotation, path: Place | None) -> tuple[Place | None, str, str, object]:
    """The same for annotations that are known to be of one photo, in one collection."""
    picture = path or annotation.metadata.fingerprint or annotation.id
    return path, annotation.file, annotation.collection, picture


def _describes_another(document: Place, annotation: Annotation) -> bool:
    """Whether an earlier run wrote this MPEG-7 document for another photo of the same name."""
    with explained("read", document):
        noted = FINGERPRINT.search(Stored.at(document).data or b"")
    return bool(noted and annotation.metadata.fingerprint not in (None, noted[1].decode()))


def _fetching(
    annotations: Iterable[Annotation], fetch: Callable[[Annotation], bytes]
) -> Iterator[tuple[Annotation, Future[bytes]]]:
    """In order, with a bounded number fetched ahead."""
    ahead: deque[tuple[Annotation, Future[bytes]]] = deque()
    with ThreadPoolExecutor(FETCHES_AT_ONCE) as pool:
        for annotation in annotations:
            ahead.append((annotation, pool.submit(fetch, annotation)))
            if len(ahead) > 2 * FETCHES_AT_ONCE:
                yield ahead.popleft()
        yield from ahead


def _make_folder(root: Place) -> None:
    if isinstance(root, Path):
        with explained("make the folder", root):
            root.mkdir(parents=True, exist_ok=True)
    else:
        root.is_dir()  # so that a wrong bucket or key is told once, and not for each photo


@contextmanager
def _failing_alone(annotation: Annotation, report: Report) -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise
    except SiaError as error:
        report(annotation.file, str(error))
