"""The text of a file and of its cells."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from sia_shared.errors import BadInput

NOTHING = frozenset({"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "\\N", "-"})
"""What databases and statistics packages write in a cell that has no value."""

_SPACED, _TIGHT = re.compile(r"\s[>\u203a]\s"), re.compile(r"(?<=\S)[>\u203a](?=\S)")


def decode(data: bytes) -> str:
    """The bytes as UTF-8 text, less any byte-order mark."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(
            f"line {line} is not UTF-8 text; save the file as UTF-8. From Excel, give the workbook"
            ' itself (.xlsx), which is easiest, or save it as "CSV UTF-8"'
        ) from None


def clean(cell: str) -> str:
    """A cell without padding, and with one spelling for each accent and space."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip("\ufeff\u200b")
    return cell.strip().rstrip("\0 ")


def is_remark(text: str) -> bool:
    """Whether a line is a comment, Excel's `sep=;`, or the fence of a Markdown code block."""
    return text.startswith(("# ", "```", "sep=")) or text == "#"


def as_paths(cells: Sequence[str]) -> list[tuple[str, ...]]:
    """Each cell's names, from `A > B > C`. `A>B>C` counts if half the cells are written so."""
    tight = 2 * sum(bool(_TIGHT.search(cell)) for cell in cells) >= len(cells)
    between = _TIGHT if tight and not any(map(_SPACED.search, cells)) else _SPACED
    return [tuple(filter(None, map(str.strip, between.split(cell)))) for cell in cells]


def slips(names: Iterable[str], notes: list[str]) -> dict[str, str]:
    """The names that are another one with a full stop after it, each with the one that is meant."""
    every = set(names) - {""}
    found = {name: name[:-1] for name in every if name.endswith(".") and name[:-1] in every}
    notes += [f"Took {slip!r} for {meant!r}" for slip, meant in sorted(found.items())]
    return found


def listed(items: Sequence[str], most: int = 10) -> str:
    """The first few items for a message, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def on_lines(lines: Sequence[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {listed([str(line) for line in lines])}"
