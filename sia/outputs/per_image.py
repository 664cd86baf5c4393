"""The formats of one file an image: XMP sidecars and MPEG-7 documents."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from sia.outputs.disk import explained, place, replace, write_under
from sia_shared.annotation import Annotation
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

    # The target comes first: someone may have edited it since it was written.
    candidates = [target]
    if photo:
        stems = (photo, photo.with_suffix(""))
        candidates += [Path(f"{stem}{suffix}") for stem in stems for suffix in (".xmp", ".XMP")]
    with explained("read the sidecar for", photo or target):
        start = next((path for path in candidates if path.is_file()), None)
        existing = start.read_bytes() if start else None
    try:
        document = xmp.sidecar(annotation, existing, add=add)
    except BadInput as error:
        raise BadInput(f"{start} was left as it is: {error}") from error
    if (start, existing) != (target, document):
        replace(target, [document])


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
