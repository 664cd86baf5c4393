"""Vocabularies without a header: a list of names, an indented outline, or a path on each line."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sia_annotator.vocabulary import paths
from sia_shared.errors import BadInput
from sia_shared.tables.sheet import Record
from sia_shared.tables.table import Row
from sia_shared.tables.text import as_paths, clean, is_remark

LIGHTROOM_CSV = "include on export,"
"""How Lightroom's CSV export starts. Its fifth column is the indented list."""
NAME_LENGTH = 500
_ID = re.compile(r"(\d+) [-\u2013] (.+)|(gid://\S+) +: (.+)")
"""Google's and Shopify's ids before a path."""
_TOTAL = re.compile(r"(grand )?totals?(:| ?[:(,;\t] ?\d.*)?", re.I)
_BULLET = re.compile(r"([-*•]|\d+[.)]) +")


class Line(NamedTuple):
    number: int
    indent: int
    text: str


def of_text(text: str) -> list[Line]:
    """The lines that are neither empty nor comments."""
    raw = re.split(r"\r\n?|\n", text)
    if text[: len(LIGHTROOM_CSV)].lower() == LIGHTROOM_CSV:
        raw = ["", *(line.split(",", 4)[-1] for line in raw[1:])]
    lines = []
    for number, line in enumerate(raw, 1):
        # A spreadsheet quotes a name that has a comma, and pads rows with separators.
        line = line.rstrip(" \t,;")
        if re.fullmatch(r'"([^"]|"")*+"', line):
            line = line[1:-1].replace('""', '"')
        if (name := clean(line)) and not is_remark(name):
            indent = line[: len(line) - len(line.lstrip())].expandtabs(4)
            lines.append(Line(number, len(indent) // 2, name))  # one space is a slip
    return lines


def of_cells(records: Sequence[Record]) -> list[Line] | None:
    """The lines of a sheet that has one cell in a row, or a path in a row; else None.

    Google's workbook has an id and then a column for each level, and a row for every category.
    """
    filled = [[at for at, cell in enumerate(cells) if cell] for _, cells in records]
    if all(len(places) == 1 for places in filled):
        pairs = zip(records, filled, strict=True)
        lines = (Line(line, at, cells[at]) for (line, cells), (at,) in pairs)
        return [line for line in lines if not is_remark(line.text)]
    with_ids = all(cells[0].isdecimal() for _, cells in records)
    found = [tuple(filter(None, cells[with_ids:])) for _, cells in records]
    stated = {(), *found}
    is_tree = max(map(len, found)) > 1 and all(path and path[:-1] in stated for path in found)
    has_paths = all(len(path) == 1 for path in found) and any(" > " in path[0] for path in found)
    if not (is_tree or has_paths):
        return None
    return [
        Line(line, 0, f"{cells[0]} - " * with_ids + " > ".join(path))
        for (line, cells), path in zip(records, found, strict=True)
    ]


def looks_like_a_table(lines: Sequence[Line]) -> bool:
    """Whether the lines have columns. Names hold a comma now and then, with a space after it."""
    texts = [line.text for line in lines[:1000]]
    if any(" > " in text and not re.search(r"[\t;]|,\S", text) for text in texts):
        return False
    if 2 * sum(bool(re.search(r"\t|[,;|]\S", text)) for text in texts) >= len(texts):
        return True
    counts = ({text.count(separator) for text in texts} for separator in ",;|")
    return any(len(each) == 1 and 0 not in each for each in counts)


def read(lines: Sequence[Line], notes: list[str]) -> list[Row]:
    """Each line's concept, below the last line that is indented less. `{name}` is a synonym."""
    for line in lines:
        if len(line.text) > NAME_LENGTH or "\0" in line.text:
            raise BadInput(f"line {line.number} is no name: it is very long, or not text")
        if line.text.startswith('"') and line.text.count('"') % 2:
            raise BadInput(f"line {line.number} opens a quote and does not close it")
    if len(lines) > 1 and not lines[-1].indent and _TOTAL.fullmatch(lines[-1].text):
        notes.append(f"Left out a row of totals: line {lines[-1].number}")
        lines = lines[:-1]
    texts = [line.text for line in lines]
    if all(map(_BULLET.match, texts)):
        texts = [_BULLET.sub("", text, count=1) for text in texts]
    ids, texts = _without_ids(texts)
    entries: list[tuple[paths.Path, Row]] = []
    above: list[tuple[int, paths.Path]] = []
    for line, id, names in zip(lines, ids, as_paths(texts), strict=True):
        if synonym := re.fullmatch(r"\{(.*)\}", line.text):
            holders = [path for indent, path in above if indent < line.indent]
            if not (holders := holders or [path for _, path in above]):
                raise BadInput(f"line {line.number} is a synonym, but no name stands above it")
            entries.append((holders[-1], Row(line.number, {"synonyms": synonym[1]}, {})))
            continue
        while above and above[-1][0] >= line.indent:
            above.pop()
        path = (*(above[-1][1] if above else ()), *map(_unbracketed, names))
        above.append((line.indent, path[: paths.DEPTH]))
        entries.append((path, Row(line.number, {}, {"id": id} if id else {})))
    if any(len(path) > 1 for path, _ in entries):
        form = "an indented list" if len({line.indent for line in lines}) > 1 else "a list of paths"
    else:
        form = "a list of names, one a line"
    notes.append(f"Read the vocabulary as {form}")
    return paths.linked(entries, notes)


def _without_ids(texts: list[str]) -> tuple[list[str], list[str]]:
    """Each line's id, and the rest of it. In a flat list, `12 - Red` is a name."""
    found = [match for text in texts if (match := _ID.fullmatch(text))]
    if 2 * len(found) <= len(texts) or not any(each[3] or " > " in each[2] for each in found):
        return [""] * len(texts), texts
    parts = {each[0]: (each[1] or each[3], each[2] or each[4]) for each in found}
    pairs = [parts.get(text, ("", text)) for text in texts]
    return [id for id, _ in pairs], [rest for _, rest in pairs]


def _unbracketed(name: str) -> str:
    """Lightroom brackets a keyword that it leaves out of exported photos."""
    found = re.fullmatch(r"\[([^\[\]]+)\]", name)
    return (found and found[1].strip()) or name
