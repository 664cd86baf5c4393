"""Numbers and dates in one spelling, however a spreadsheet or its locale wrote them.

A column is judged as a whole, since one cell seldom shows whether 1,234 is large or small.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

_WIDE = {0xFF10 + digit: str(digit) for digit in range(10)} | {0xFF0E: ".", 0x2212: "-"}
_POINT = re.compile(
    r"-?([0-9]{1,20}|[1-9][0-9]{0,2}(,[0-9]{3})+|(?=\.))(\.[0-9]+)?([eE][+-][0-9]{1,2})?"
)
_SWAP = str.maketrans(",.", ".,")
_DATE = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ](\d\d){1,2}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4}"
)
_DATE_FORMS = (
    *(("%Y-%m-%d",), ("%Y/%m/%d",), ("%d/%m/%Y", "%m/%d/%Y"), ("%d-%m-%Y", "%m-%d-%Y")),
    *(("%d.%m.%Y",), ("%d %b %Y",), ("%d %B %Y",), ("%d-%b-%Y",), ("%b %d, %Y",), ("%B %d, %Y",)),
)
_DATED = re.compile(r"date|added|created|modified|updated|since", re.I)
_SERIAL = re.compile(r"[2-5][0-9]{4}")


def number(cell: str, mark: str = ".,") -> float | None:
    """The cell's value, by the first of the decimal marks that fits; None if it is no number."""
    plain = next(filter(None, (_plain(cell, each) for each in mark)), None)
    return float(plain) if plain else None


def decimal_marks(cells: Collection[str]) -> str:
    """The marks with which all cells are numbers: one, both if they do not tell, or neither."""
    return "".join(mark for mark in ".," if all(_plain(cell, mark) for cell in cells))


def respelt(
    heading: str, cells: Collection[str], separator: str
) -> tuple[dict[str, str], str | None]:
    """New spellings for a column's cells, and what the user should be told, if anything.

    `1,2` may be a list. It is a number only in a file whose separator leaves commas to numbers.
    """
    about = f"The column {heading!r}"
    if _DATED.search(heading) and all(map(_SERIAL.fullmatch, cells)):
        return {}, f"{about} may hold dates as a spreadsheet's day numbers; kept as written"
    if all(map(_DATE.fullmatch, cells)):
        readings = _dates(cells)
    elif (marks := decimal_marks(cells)) == "," and separator in ("", ","):
        return {}, f"{about} may hold numbers with a decimal comma; kept as written"
    else:
        readings = [_numbers(cells, mark) for mark in marks]
    if not readings:
        return {}, _odd_ones(about, cells)
    if readings[0] != readings[-1]:
        if all(old == new for old, new in readings[0].items()):
            return {}, None
        first = next(cell for cell in cells if readings[0][cell] != readings[-1][cell])
        either = f"{readings[0][first]} or {readings[-1][first]}"
        return {}, f"{about} has {first!r}, which may be {either}; kept as written"
    changed = {old: new for old, new in readings[0].items() if old != new}
    examples = (f"{about} has values such as {o!r}, read as {n}" for o, n in changed.items())
    return changed, next(examples, None)


def _plain(cell: str, mark: str) -> str | None:
    """The number with a decimal point and no grouping."""
    text = cell.translate(_WIDE) if mark == "." else cell.translate(_WIDE).translate(_SWAP)
    if not (_POINT.fullmatch(text) and text.strip("-.")):
        return None
    text = text.replace(",", "")
    return f"{Decimal(text).normalize():f}" if "e" in text.lower() else text


def _numbers(cells: Collection[str], mark: str) -> dict[str, str]:
    plain = {cell: _plain(cell, mark) or cell for cell in cells}
    # pandas writes whole numbers so wherever their column has a gap.
    if all(each.endswith(".0") for each in plain.values()):
        return {cell: each.removesuffix(".0") for cell, each in plain.items()}
    return plain


def _dates(cells: Collection[str]) -> list[dict[str, str]]:
    """The cells as ISO dates, in each way that they can all be read."""
    readings = []
    for forms in _DATE_FORMS:
        for form in forms:
            with suppress(ValueError):
                readings.append({c: datetime.strptime(c, form).date().isoformat() for c in cells})
        if readings:
            break
    return readings


def _odd_ones(about: str, cells: Collection[str]) -> str | None:
    if all(map(_DATE.fullmatch, cells)):
        return f"{about} may hold dates, such as {next(iter(cells))!r}; kept as written"
    odd = [cell for cell in cells if number(cell) is None]
    if odd and 2 * len(odd) < len(cells):
        return f"{about} holds numbers, but also {odd[0][:40]!r}; kept as written"
    return None
