"""The formats of one file an image: XMP sidecars and MPEG-7 documents."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from sia.outputs.disk import explained, place, replace, write_under
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput, SiaError, Unavailable
from sia_shared.formats.numbering import Numbering

FETCHES_AT_ONCE = 4

Report = Callable[[str, str], None]
"""Takes a file that failed, and why."""


def write_mpeg7(
    annotations: Iterable[Annotation],
    root: Path,
    fetch: Callable[[Annotation], bytes],
    report: Report,
) -> None:
    """A file's first annotation is `a/1.jpg.xml`, and any further one `a/1.jpg.ID.xml`."""
    _make_folder(root)
    with Numbering() as written:
        for annotation, document in _fetching(annotations, fetch):
            with _failing_alone(annotation, report):
                is_first = written.add(str(place(root, annotation.file, ".xml")))
                name = annotation.file if is_first else f"{annotation.file}.{annotation.id}"
                write_under(root, name, ".xml", document.result())


def write_sidecars(
    annotated: Iterable[tuple[Annotation, Path | None]], root: Path | None, report: Report
) -> None:
    """Under `root`, or else beside each photo. Annotations of one file share its sidecar."""
    if root:
        _make_folder(root)
    with Numbering() as written:
        for annotation, photo in annotated:
            if root is None and photo is None:
                raise BadInput("search results have no photo to go beside; name a folder with -o")
            with _failing_alone(annotation, report):
                target = place(root, annotation.file, ".xmp") if root else Path(f"{photo}.xmp")
                _write_sidecar(annotation, photo, target, add=not written.add(str(target)))


def _write_sidecar(annotation: Annotation, photo: Path | None, target: Path, add: bool) -> None:
    from sia_shared.formats import xmp
    from sia_shared.formats.packet import Packet

    with explained("read the sidecar for", photo or target):
        beside = _sidecar_beside(photo) if photo and not add else None
        sources = [path for path in dict.fromkeys([beside, target]) if path and path.is_file()]
        sources.sort(key=lambda path: -path.stat().st_mtime_ns)
        documents = [path.read_bytes() for path in sources]
    packets = []
    for path, document in zip(sources, documents, strict=True):
        try:
            packets.append(Packet(document))
        except BadInput as error:
            raise BadInput(f"{path} was left as it is: {error}") from error
    existing = xmp.united(*packets) if len(packets) == 2 else next(iter(documents), None)
    document = xmp.sidecar(annotation, existing, add=add)
    if (sources, documents) != ([target], [document]):
        replace(target, [document])


def _sidecar_beside(photo: Path) -> Path | None:
    stems = (photo, photo.with_suffix(""))
    paths = (Path(f"{stem}{suffix}") for stem in stems for suffix in (".xmp", ".XMP"))
    return next(filter(os.path.isfile, paths), None)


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


def _make_folder(root: Path) -> None:
    with explained("make the folder", root):
        root.mkdir(parents=True, exist_ok=True)


@contextmanager
def _failing_alone(annotation: Annotation, report: Report) -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise
    except SiaError as error:
        report(annotation.file, str(error))
