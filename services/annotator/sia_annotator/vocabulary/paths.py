"""Rows that give a concept's whole path from the top, linked to their parents."""

from collections.abc import Sequence

from sia_annotator.vocabulary.rows import iri_of
from sia_shared.errors import BadInput
from sia_shared.tables.table import Row
from sia_shared.tables.text import slips
from sia_shared.words import iris

Path = tuple[str, ...]
DEPTH = 64


def linked(entries: Sequence[tuple[Path, Row]], notes: list[str]) -> list[Row]:
    """The rows with their name, IRI and parent, and a row for each step that has none.

    A concept gets the IRI that nested folders of these names would.
    """
    minted: dict[Path, str] = {(): ""}
    steps: dict[str, tuple[int, Path]] = {}
    stated: dict[str, list[Row]] = {}
    meant = slips((name for path, _ in entries for name in path), notes)
    for written, row in entries:
        if not (path := tuple(meant.get(name, name) for name in written)):
            raise BadInput(f"line {row.line} names no concept")
        if len(path) > DEPTH:
            raise BadInput(f"line {row.line} is past the limit of {DEPTH} levels")
        for depth in range(1, len(path) + 1):
            if (step := path[:depth]) not in minted:
                above = minted[step[:-1]]
                minted[step] = f"{above}/{iris.slug(step[-1])}" if above else iris.mint(step[-1])
                steps.setdefault(minted[step], (row.line, step))
        stated.setdefault(minted[path], []).append(row)

    def iri(step: Path) -> str:
        own = next((row["iri"] for row in stated.get(minted[step], ()) if row["iri"]), None)
        is_id = step and (iris.synset_in(step[-1]) or iris.is_iri(step[-1]))
        return own or (iri_of(step[-1]) if is_id else minted[step])

    rows = []
    for key, (line, step) in steps.items():
        place = {"concept": step[-1], "iri": iri(step), "parent": iri(step[:-1])}
        for row in stated.get(key) or [Row(line, {}, {})]:
            rows.append(Row(row.line, row.cells | place, row.others))
    return rows
