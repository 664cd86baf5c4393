"""What the numbers in a table of boxes mean: corners, a centre or a size, and in which unit."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sia.catalogue.sizes import stored_size
from sia.sources.places import Place
from sia_shared.domain.annotation import Box
from sia_shared.errors import BadInput
from sia_shared.tables.layouts import Choices, key, unit_in
from sia_shared.tables.table import Row, Table
from sia_shared.tables.values import decimal_marks, number

UNITS = {
    "pixels": re.compile(r"px|pixels?"),
    "percent": re.compile(r"%|pct|percent(ages?)?"),
    "fractions": re.compile(r"fractions?|norm|normali[sz]ed|relative"),
}
WHOLE = {"percent": 100, "fractions": 1}
"""The length of a photo's side in each unit but pixels."""
SLACK = 1.02
"""A detector's box may end a little past the photo's edge."""
SEVERAL, SAMPLE = 3, 20
"""One or two boxes may lie in a corner by chance. The sizes of a sample of photos are read."""
AXES = (("x", "centre-x", "width", "right"), ("y", "centre-y", "height", "bottom"))

Span = tuple[float, float]
"""Where a box starts along one axis, and its length."""


class Geometry:
    """Reads every box of a table at once, since only together do they show their unit."""

    def __init__(self, table: Table, chosen: Choices, photos: Sequence[Place]) -> None:
        self._axes = [_roles(axis, table, chosen) for axis in AXES]
        roles = [role for pair in zip(*self._axes, strict=True) for role in pair]
        rows = [row for row in table.rows if any(row[role] for role in roles)]
        cells = {_digits(row[role]) for row in rows for role in roles}
        self._marks = decimal_marks(cells)
        self._spans = {row.line: [self._span(row, *axis) for axis in self._axes] for row in rows}
        used = replace(table, headings={role: table.headings[role] for role in ("file", *roles)})
        self.notes = [] if used.is_plain and used == table else [used.parts()]
        self._unit = _stated_unit(used, rows, chosen) or self._evident_unit(used, photos)
        if self._unit == "pixels":
            self._check_pixels(rows, roles)
        else:
            self.notes.append(f"Read the boxes as {self._unit} of each photo's width and height")

    def box(self, row: Row, photo: Place) -> Box | None:
        """The row's box in pixels of the upright photo; None if it gives none."""
        if row.line not in self._spans:
            return None
        spans = self._spans[row.line]
        if whole := WHOLE.get(self._unit):
            if any(length <= 0 or start + length > whole * SLACK for start, length in spans):
                raise BadInput(f"line {row.line}: as {self._unit}, the box is empty or too large")
            spans = [
                (start * side / whole, max(1, length * side / whole))
                for (start, length), side in zip(spans, _upright_size(photo), strict=True)
            ]
        (x, width), (y, height) = spans
        return round(x), round(y), round(width), round(height)

    def _span(self, row: Row, first: str, second: str) -> Span:
        start, length = self._value(row, first), self._value(row, second)
        if second in ("right", "bottom"):
            if length < start:
                raise BadInput(f"line {row.line}: {second} is less than {first}")
            length -= start
        elif first.startswith("centre"):
            start -= length / 2
        return max(0, start), length + min(0, start)

    def _value(self, row: Row, role: str) -> float:
        value = number(_digits(row[role]), self._marks or ".,")
        if value is None or not 0 <= value < 1e9:
            problem = f"line {row.line}: {role} is {row[role]!r}"
            raise BadInput(f"{problem}; it should be a number of pixels, 0 or more")
        return value

    def _evident_unit(self, table: Table, photos: Sequence[Place]) -> str:
        spans = [span for pair in self._spans.values() for span in pair]
        numbers = [each for span in spans for each in span]
        if numbers and max(numbers) <= SLACK:
            if key(table.headings.get("x", "")) == "x" and "width" in table.headings:
                raise BadInput(
                    "the boxes are given as fractions, where x and y may be a corner or the centre."
                    " Say --column unit=fractions for the top left corner, or"
                    " --column centre-x=x --column centre-y=y"
                )
            return "fractions"
        if spans and all(start + length <= 100 * SLACK for start, length in spans):
            advice = "--column unit=percent"
            is_whole = all(each == round(each) for each in numbers)
            if not is_whole or self._all_in_a_corner(photos):
                raise BadInput(
                    "the boxes may be percentages, as none reaches past 100."
                    f" Say {advice} or --column unit=pixels"
                )
            self.notes.append(f"Read the boxes as pixels; if they are percentages, say {advice}")
        return "pixels"

    def _all_in_a_corner(self, photos: Sequence[Place]) -> bool:
        """Whether, as pixels, the boxes would all miss the middle of their photos."""
        try:
            sides = [min(_upright_size(photo)) for photo in photos[:SAMPLE]]
        except BadInput:
            sides = []
        return len(self._spans) >= SEVERAL and all(side > 2 * 100 for side in sides)

    def _check_pixels(self, rows: list[Row], roles: list[str]) -> None:
        for row in rows:
            for role in roles if len(self._marks) != 1 else ():
                if re.fullmatch(r"[1-9][0-9]?(,[0-9]{3}|\.(?!000)[0-9]{3})", row[role]):
                    raise BadInput(
                        f"line {row.line}: {role} is {row[role]!r}, which may be thousands or a"
                        " fraction; write whole pixels"
                    )
            lengths = [length for _, length in self._spans[row.line]]
            if min(lengths) < 1 or max(lengths) == 1:
                raise BadInput(
                    f"line {row.line}: the box is empty; give it in pixels, not as fractions"
                )


def _roles(axis: tuple[str, ...], table: Table, chosen: Choices) -> tuple[str, str]:
    """The two roles that give a box along one axis. Beside corners, a width is the photo's."""
    edge, centre, length, end = axis
    has = table.headings
    if edge in has and not (chosen.get(centre) and length in has):
        return edge, end if end in has and not chosen.get(length) else length
    if length not in has:
        raise BadInput(f"a box given by its centre needs a {length}")
    return centre, length


def _digits(cell: str) -> str:
    return re.sub(r"\s*(%|px)$", "", cell)


def _stated_unit(table: Table, rows: list[Row], chosen: Choices) -> str | None:
    """The unit that the user, a heading, a row of units, a column of units or the cells state."""
    roles = table.headings.keys() - {"file"}
    words = {unit_in(table.headings[role]) for role in roles}.union(table.units)
    words |= {unit_in(row[role]) for row in rows for role in roles if not row[role].isdigit()}
    for heading in (each for each in table.further if key(each) in ("unit", "units")):
        words |= {row.others.get(heading, "").lower() for row in rows}
    units = set()
    for word in [chosen["unit"].lower()] if chosen.get("unit") else sorted(words - {""}):
        if not (unit := next((name for name in UNITS if UNITS[name].fullmatch(word)), None)):
            raise BadInput(f"the boxes are in {word!r}; give pixels, percent or fractions")
        units.add(unit)
    if len(units) > 1:
        raise BadInput(f"the boxes mix {' and '.join(sorted(units))}; give them in one unit")
    return next(iter(units), None)


def _upright_size(photo: Place) -> tuple[int, int]:
    if not (stored := stored_size(photo)):
        raise BadInput(f"cannot tell the size of {photo}, so its box must be in pixels")
    (width, height), orientation = stored
    return (height, width) if orientation > 4 else (width, height)
