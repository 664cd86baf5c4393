"""The formats of one file an image: XMP sidecars and MPEG-7 documents."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Self

from sia.outputs.disk import explained, locked, place, write_under
from sia.outputs.stored import Stored
from sia.sources.places import Place, S3Path
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput, SiaError, Unavailable
from sia_shared.formats.numbering import Numbering

LANES = 16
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
    with Numbering() as written, _Lanes(report) as lanes:

        def write(annotation: Annotation) -> None:
            usual = place(root, annotation.file, ".xml")
            is_first = not _describes_another(usual, annotation) and written.add(str(usual))
            name = annotation.file if is_first else f"{annotation.file}.{annotation.id}"
            write_under(root, name, ".xml", fetch(annotation))

        for annotation in annotations:
            lanes.add(annotation.file, partial(write, annotation))


def write_sidecars(
    annotated: Iterable[tuple[Annotation, Place | None]], root: Place | None, report: Report
) -> None:
    """Under `root`, or else beside each photo. Annotations of one photo share its sidecar."""
    from sia.outputs.sidecars import Subject, Writer

    if root:
        _make_folder(root)
    with Numbering() as written, _Lanes(report) as lanes:
        writer = Writer(root, written)

        def write(subject: Subject, folder: Place) -> None:
            with locked(folder):
                writer.write(subject)

        for (photo, file, *_), group in groupby(annotated, lambda each: _photo_of(*each)):
            if not (folder := root or (photo and photo.parent)):
                raise BadInput("search results have no photo to go beside; name a folder with -o")
            work = partial(write, Subject([annotation for annotation, _ in group], photo), folder)
            if isinstance(folder, S3Path) or isinstance(photo, S3Path):
                lanes.add(file, work)
            else:
                with _failing_alone(file, report):
                    work()


class _Lanes:
    """Does several files' work side by side, since most of it is waiting for a server.

    Files with one stem, such as `x.jpg` and `x.NEF`, may share an output. They keep
    their order.
    """

    def __init__(self, report: Report) -> None:
        self._report = report
        self._lanes = [ThreadPoolExecutor(1) for _ in range(LANES)]
        self._ahead: deque[tuple[str, Future[None]]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if not failure:
                self._collect(0)
        finally:
            for _, future in self._ahead:
                future.cancel()
            for lane in self._lanes:
                lane.shutdown()

    def add(self, file: str, work: Callable[[], None]) -> None:
        stem = PurePosixPath(file).stem.casefold()
        self._ahead.append((file, self._lanes[hash(stem) % LANES].submit(work)))
        self._collect(2 * LANES)

    def _collect(self, leave: int) -> None:
        while len(self._ahead) > leave:
            file, future = self._ahead.popleft()
            with _failing_alone(file, self._report):
                future.result()


def _photo_of(annotation: Annotation, path: Place | None) -> tuple[Place | None, str, str, object]:
    """The same for annotations that are known to be of one photo, in one collection."""
    picture = path or annotation.metadata.fingerprint or annotation.id
    return path, annotation.file, annotation.collection, picture


def _describes_another(document: Place, annotation: Annotation) -> bool:
    """Whether an earlier run wrote this MPEG-7 document for another photo of the same name."""
    with explained("read", document):
        noted = FINGERPRINT.search(Stored.at(document).data or b"")
    return bool(noted and annotation.metadata.fingerprint not in (None, noted[1].decode()))


def _make_folder(root: Place) -> None:
    if isinstance(root, Path):
        with explained("make the folder", root):
            root.mkdir(parents=True, exist_ok=True)
    else:
        root.is_dir()  # so that a wrong bucket or key is told once, and not for each photo


@contextmanager
def _failing_alone(file: str, report: Report) -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise
    except SiaError as error:
        report(file, str(error))
