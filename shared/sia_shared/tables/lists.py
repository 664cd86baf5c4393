"""Finds the several values in a column's cells, as in `dog; cat`."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from sia_shared.domain.taxonomy import fold

SEPARATORS = ("\n", ";", "|", ",")
STRAY = 0.2
"""Semicolons in fewer cells than this share of another separator's do not overrule it."""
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
    marks = _marks(plain, several)

    def values(cell: str) -> list[str]:
        if _BRACKETED.fullmatch(cell):  # as pandas and JSON write a list
            return [double or single for double, single in _QUOTED.findall(cell)]
        if not marks:
            return [cell]
        parts = re.split(f"[{''.join(marks)}]", cell)
        return [part.strip().replace("|", " > " if marks != ["\n"] else "|") for part in parts]

    return [list(filter(None, values(cell))) for cell in cells]


def _marks(cells: Collection[str], several: bool) -> list[str]:
    """The separators of a column, given its distinct cells."""
    uses = {
        m: sum(m in cell for cell in cells) for m in SEPARATORS if _separates(m, cells, several)
    }
    sure = [mark for mark in uses if mark in "\n;"]
    if uses.get(";", 0) >= STRAY * max(uses.values(), default=0):
        return sure
    pieces = {piece for cell in cells for piece in cell.split("|")}
    if "," in uses and ("|" not in uses or _separates(",", pieces, several=False)):
        return [*sure, ","]
    return [*sure, *["|"] * ("|" in uses)]


def _separates(mark: str, cells: Collection[str], several: bool) -> bool:
    """Whether the mark stands between values.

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
