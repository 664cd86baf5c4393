"""An audit's sheet: the table that a person fills in, and what they wrote in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from sia.catalogue.reading import Note, PathLike, naming, warn
from sia_shared.domain.taxonomy import ONLY_FACET, fold
from sia_shared.errors import BadInput
from sia_shared.formats.csv import line
from sia_shared.tables.choices import share_out
from sia_shared.tables.columns import assign
from sia_shared.tables.files import read_sheets
from sia_shared.tables.header import find_header
from sia_shared.tables.layouts import FILE, KEYWORDS, LABELS, Choices, Layout
from sia_shared.tables.lists import values_in
from sia_shared.tables.table import Row, table_under
from sia_shared.tables.text import NOTHING, on_lines
from sia_shared.wire.audit import Audit, AuditedPhoto, Check, Question

EMPTY = NOTHING - {"-", "n/a", "N/A"}
"""What programs write for an empty cell. By the rest, a person may have meant `none`."""


def to_fill_in(audit: Audit) -> Iterator[bytes]:
    """CSV, with an empty column for each facet. Pages and boxes get columns if there are any."""
    parts = any(photo.page > 1 or photo.box for photo in audit.photos)
    yield line(["id", "file", *["page", "box"] * parts, *_columns(audit)])
    for photo in audit.photos:
        where = [photo.page, " ".join(map(str, photo.box or ()))] * parts
        yield line([photo.id, photo.file, *where, *[""] * len(audit.questions)])


def filled_in(
    table: PathLike, audit: Audit, *, columns: Choices | None = None, note: Note = warn
) -> list[Check]:
    """What a table says of the audit's photos. An empty cell says nothing."""
    path, questions = Path(table), _columns(audit)
    layout = _layout(questions)
    with naming(path):
        sheets = read_sheets(path.read_bytes())
        chosen = share_out(columns or {}, {"labels": sheets}, {"labels": layout})["labels"]
        header = find_header(sheets, layout, chosen)
        read = table_under(header, assign(header, layout, chosen))
        ids = _ids(read.rows, audit.photos)
        if not ids:
            raise BadInput("none of its photos is in the audit; use the sheet that --draw gave")
    notes = list(read.notes)
    if others := [row.line for row in read.rows if row.line not in ids]:
        notes.append(f"Left out photos that the audit has not drawn: {on_lines(others)}")
    for sentence in notes:
        note(f"{path}: {sentence}")

    rows = [row for row in read.rows if row.line in ids]
    said: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for heading, question in questions.items():
        cells = ["" if row[heading] in EMPTY else row[heading] for row in rows]
        lists = values_in(cells, several=True) if question.several else ([e] for e in cells)
        for row, cell, names in zip(rows, cells, lists, strict=True):
            if cell:
                earlier = said[ids[row.line]].get(question.facet, ())
                said[ids[row.line]][question.facet] = (*earlier, *names)
    return [Check(id=id, concepts={**concepts}) for id, concepts in said.items()]


def _columns(audit: Audit) -> dict[str, Question]:
    """By heading. An only facet's is `concept`, whatever its name."""
    if len(audit.questions) == 1:
        return {ONLY_FACET: audit.questions[0]}
    taken = ("id", "file", "page", "box")
    return {each.facet + " label" * (fold(each.facet) in taken): each for each in audit.questions}


def _layout(questions: dict[str, Question]) -> Layout:
    roles: dict[str, tuple[str, ...]] = dict.fromkeys(questions, ())
    if len(questions) == 1:
        roles[ONLY_FACET] = (questions[ONLY_FACET].facet, *LABELS.roles["concept"], *KEYWORDS)
    return Layout({"id": (), "file": FILE, **roles}, needs=(("id", "file"), tuple(roles)))


def _ids(rows: Sequence[Row], photos: Sequence[AuditedPhoto]) -> dict[int, str]:
    """Each row's photo, by line. The file will do where a spreadsheet has spoilt the id."""
    known, by_file, found = {photo.id for photo in photos}, defaultdict(list), {}
    for photo in photos:
        by_file[_plain(photo.file)].append(photo.id)
    for row in rows:
        id, named = row["id"].lower(), by_file.get(_plain(row["file"]), [])
        if id in known and named and id not in named:
            raise BadInput(
                f"line {row.line} has one photo's id and another's file; was a column sorted alone?"
            )
        if id not in known and len(named) > 1:
            raise BadInput(f"line {row.line} needs its id: several photos have that file")
        if id in known or named:
            found[row.line] = id if id in known else named[0]
    return found


def _plain(file: str) -> str:
    """Less the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return normalize("NFC", file).strip().removeprefix("'").replace("\\", "/")
