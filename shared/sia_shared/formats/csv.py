"""CSV for spreadsheets and scripts."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from sia_shared.domain.annotation import Annotation
from sia_shared.formats.legend import Legend
from sia_shared.formats.lookup import Lookup
from sia_shared.formats.rows import columns, rows


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    header = headings(lookup.legend())
    yield line(header)
    yield from lines(annotations, header)


def headings(legend: Legend) -> tuple[str, ...]:
    """The collection's columns, as the first line spells them."""
    return tuple(map(_inert, columns(legend)))


def lines(annotations: Iterable[Annotation], header: Sequence[str]) -> Iterator[bytes]:
    """Each annotation's rows under any header, such as that of a file to be appended to."""
    for annotation in annotations:
        spelt = ({_inert(name): cell for name, cell in row.items()} for row in rows(annotation))
        yield b"".join(line(map(row.get, header)) for row in spelt)


def line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue().encode()


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
