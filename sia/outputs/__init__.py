"""Writes outcomes as they arrive, in the format and to the place that the user chose."""

import sys
from collections.abc import Callable, Iterable, Iterator

from sia.files import Outcome, spelt
from sia.outputs import per_image, table
from sia.outputs.disk import write_stream, write_under
from sia.printable import printable
from sia.sources.places import Place
from sia_shared import formats
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput
from sia_shared.formats import jsonl
from sia_shared.formats.lookup import Lookup

__all__ = ["FORMATS", "write", "write_under"]

FORMATS = ("table", *formats.FORMATS)


def write(
    outcomes: Iterable[Outcome],
    format: str,
    output: Place | None,
    *,
    mpeg7: Callable[[Annotation], bytes],
    lookup: Lookup,
) -> int:
    """Returns how many failed. `mpeg7` fetches a document, and is called from several threads."""
    if format not in FORMATS:
        raise BadInput(f"no format is called {format!r}; choose from {', '.join(FORMATS)}")
    if format == "xlsx" and not output and sys.stdout.isatty():
        raise BadInput("a workbook cannot be shown here; name its file with -o answers.xlsx")
    failures = _Failures()
    annotated = failures.sift(outcomes)
    annotations = (annotation for annotation, _ in annotated)
    if format == "jsonl":
        write_stream(failures.among_json_lines(outcomes), output)
    elif format == "table":
        shown = not output and sys.stdout.isatty()
        colour = shown and table.wants_colour()
        write_stream(table.write(annotations, colour=colour, explain=shown), output)
    elif format == "xmp":
        per_image.write_sidecars(annotated, output, failures.report)
    elif format == "mpeg7" and output:
        per_image.write_mpeg7(annotations, output, mpeg7, failures.report)
    elif format == "mpeg7":
        write_stream(map(mpeg7, _at_most_one(annotations)), None)
    else:
        write_stream(formats.render(format, annotations, lookup), output)
    return failures.count


class _Failures:
    def __init__(self) -> None:
        self.count = 0

    def report(self, file: str, error: str) -> None:
        self.count += 1
        print(printable(f"{file}: {error}"), file=sys.stderr)

    def sift(self, outcomes: Iterable[Outcome]) -> Iterator[tuple[Annotation, Place | None]]:
        for outcome in outcomes:
            if outcome.annotation:
                yield outcome.annotation, outcome.path
            else:
                self.report(outcome.file, str(outcome.error))

    def among_json_lines(self, outcomes: Iterable[Outcome]) -> Iterator[bytes]:
        for outcome in outcomes:
            self.count += outcome.annotation is None
            failure = {"file": outcome.file, "error": spelt(str(outcome.error))}
            yield jsonl.line(outcome.annotation or failure)


def _at_most_one(annotations: Iterator[Annotation]) -> list[Annotation]:
    first = next(annotations, None)
    if next(annotations, None):
        raise BadInput("MPEG-7 is one document an image; for several, name a folder with -o")
    return [first] if first else []
