"""What a query is once it has been parsed: a tree of terms."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class Not:
    part: "Query"


@dataclass(frozen=True)
class Showing:
    """The image, or one of its regions, has one of these IRIs.

    With a `verdict`, the whole image has such a label. One that is `unknown` has its facet's root.
    """

    concepts: frozenset[str]
    verdict: str | None = None


@dataclass(frozen=True)
class Having:
    """The whole image's `verdict`, `source` or `reviewed` has this value."""

    field: str
    value: str | bool


@dataclass(frozen=True)
class Written:
    """`file`, or a field of the template, holds this `folded` text or pattern."""

    field: str
    text: str


@dataclass(frozen=True)
class FileIs:
    """`file` is exactly this."""

    file: str


@dataclass(frozen=True)
class Taken:
    """The photo was taken within these `day_number`s."""

    first: int
    last: int


@dataclass(frozen=True)
class Added:
    """The annotation was made within these microseconds since 1970."""

    first: int
    last: int


@dataclass(frozen=True)
class Changed:
    """The annotation was made, or last changed, within these microseconds since 1970."""

    first: int
    last: int


@dataclass(frozen=True)
class Looked:
    """The whole image has had the second look, so that it can be compared with words."""


Query = AllOf | AnyOf | Not | Showing | Having | Written | FileIs | Taken | Added | Changed | Looked
EVERYTHING = AllOf(())
UNREVIEWED = Having("reviewed", False)


def unlooked(query: Query) -> Query:
    """Those of a query's matches that have had no second look."""
    return AllOf((query, Not(Looked())))


def folded(text: str) -> str:
    """The form in which text is searched: no case, and one Unicode spelling."""
    return unicodedata.normalize("NFKC", text).casefold()


def day_number(date: str, filler: str) -> int:
    """An ISO date's day as in 20240517, with `filler` for the digits that it lacks."""
    digits = date[:10].replace("-", "").ljust(8, filler)
    return int(digits) if digits.isascii() and digits.isdecimal() else 0
