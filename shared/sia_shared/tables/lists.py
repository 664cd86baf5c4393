"""Finds the several values in a column's cells, as in `dog; cat`."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from sia_shared.domain.taxonomy import fold

SEPARATORS = ("\n", ";", "|", ",")
"""The surest first."""
SHUFFLED = 0.25
"""The share of a column's lists that must show a name out of its usual place."""

_BRACKETED = re.compile(r"""\[\s*(?:(?:"[^"]*"|'[^']*')\s*,?\s*)*\]""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


def values_in(cells: Sequence[str], *, several: bool) -> list[list[str]]:
    """Each cell's values. `several` says that lists are expected.

    A name may hold a separator too, as `Mallard, male` does, so the whole column decides. Beside
    another separator, a bar is Lightroom's mark of a hierarchy, and becomes ` > `.
    """
    plain = {cell for cell in cells if cell and not _BRACKETED.fullmatch(cell)}
    found = [mark for mark in SEPARATORS if _separates(mark, plain, several)]
    marks = [mark for mark in found if mark in "\n;"] or found[-1:]
    if found == ["|", ","] and not _separates(",", _pieces(plain, "|"), several=False):
        marks = ["|"]

    def values(cell: str) -> list[str]:
        if _BRACKETED.fullmatch(cell):  # as pandas and JSON write a list
            return [double or single for double, single in _QUOTED.findall(cell)]
        if not marks:
            return [cell]
        parts = re.split(f"[{''.join(marks)}]", cell)
        return [part.strip().replace("|", " > ") for part in parts]

    return [list(filter(None, values(cell))) for cell in cells]


def _pieces(cells: Collection[str], mark: str) -> set[str]:
    return {piece for cell in cells for piece in cell.split(mark)}


def _separates(mark: str, cells: Collection[str], several: bool) -> bool:
    """Whether the mark stands between values, given a column's distinct cells.

    In lists, a name comes first in one cell and later in another. The parts of one name do not.
    """
    split = [[fold(part) for part in cell.split(mark)] for cell in cells]
    if not (lists := [names for names in split if len(names) > 1]):
        return False
    firsts = {names[0] for names in split}
    shuffled = sum(any(n in firsts and n != names[0] for n in names[1:]) for names in lists)
    if shuffled >= SHUFFLED * len(lists) or (several and mark != ","):
        return True
    uses = Counter(name for names in split for name in set(names))
    recurring = sum(any(uses[name] > 1 for name in names) for names in lists)
    return several and 2 * recurring > len(lists) and not any(">" in cell for cell in cells)
