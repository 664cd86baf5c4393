"""The parts that columns play in each kind of table, and the headings that they are known by."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from sia_shared.domain.taxonomy import fold

Choices = Mapping[str, str]
"""What the user says with `--column`: a heading by role, or "" if no column plays that part."""

_PREFIX = re.compile(r"^(dwc|col|gbif):|^http://rs\.(tdwg|gbif)\.org/.*/", re.I)
_UNIT = re.compile(
    r"[\s_]*[(\[\uff08]?(%|(?<![a-z])(px|pixels?|pct|percent|norm|normali[sz]ed|mm|cm|pt|in|inches))"
    r"[)\]\uff09]?$",
    re.I,
)


@lru_cache(maxsize=4096)
def key(heading: str) -> str:
    """The form in which headings are compared: folded, without `dwc:` or a unit such as `(px)`."""
    return fold(_UNIT.sub("", _PREFIX.sub("", heading[:200])))


def unit_in(heading: str) -> str:
    found = _UNIT.search(heading[:200])
    return found[1].lower() if found else ""


@dataclass(frozen=True)
class Layout:
    """`roles` gives each role its other headings, the likeliest first.

    A header must have one role from each group in `needs`. `settings` are what `--column` can
    say besides roles.
    """

    roles: Mapping[str, tuple[str, ...]]
    needs: tuple[tuple[str, ...], ...]
    settings: tuple[str, ...] = ("sheet",)

    def headings(self, role: str) -> list[str]:
        return [key(each) for each in (role, *self.roles[role])]


RANKS = (
    *("domain", "kingdom", "phylum", "division", "subphylum", "class", "subclass", "order"),
    *("suborder", "superfamily", "family", "subfamily", "tribe", "subtribe", "genus", "species"),
)
SCIENTIFIC = ("scientific name", "canonical name", "latin name", "taxon name", "taxon")
VERNACULAR = ("vernacular name", "vernacular names", "common name", "common names")
PATHS = ("full name", "full path", "category path", "hierarchy", "breadcrumb", "breadcrumbs")
FILE = ("file name", "image", "photo", "path", "file path", "image path", "image name")

LABELS = Layout(
    {
        "file": FILE,
        "concept": (
            *("species", *SCIENTIFIC, "breed", "label", "subcategory", "category", "class"),
            *("class name", "category name", "label name", *VERNACULAR, "genus"),
        ),
    },
    needs=(("file",), ("concept",)),
)

KEYWORDS = ("keywords", "keyword", "tags", "tag", "labels", "concepts", "subjects", "subject")
"""Headings that name the concepts of photos only if none of the usual ones does."""

BOXES = Layout(
    {
        "file": FILE,
        "x": ("left", "xmin", "x1", "x0", "min x", "bbox x", "box x"),
        "y": ("top", "ymin", "y1", "y0", "min y", "bbox y", "box y"),
        "centre-x": ("center x", "x center", "x centre", "cx", "xc"),
        "centre-y": ("center y", "y center", "y centre", "cy", "yc"),
        "width": ("w", "bbox width", "bbox w", "box width"),
        "height": ("h", "bbox height", "bbox h", "box height"),
        "right": ("xmax", "x2", "max x"),
        "bottom": ("ymax", "y2", "max y"),
    },
    needs=(
        *(("file",), ("x", "centre-x"), ("y", "centre-y")),
        *(("width", "right"), ("height", "bottom")),
    ),
    settings=("sheet", "unit"),
)

NAMES = ("name", "term", "class")
LAST_RESORT = (
    *("species", *SCIENTIFIC, "category name", "subcategory", "category", "keyword", "label"),
    *("pref label", "preferred term", "path", *PATHS, *VERNACULAR, "genus", "level 1"),
    "title",
)
"""Headings that name a vocabulary's concepts only if it has none of `NAMES`."""

VOCABULARY = Layout(
    {
        "concept": (*NAMES, *LAST_RESORT),
        "parent": (
            *("broader", "broader term", "parent concept", "superclass"),
            *("parent name", "parent category", "parent term"),
        ),
        "id": (),
        "parent-id": ("parent code", "parent key", "parent category id", "broader id"),
        "path": PATHS,
        "iri": ("uri",),
        "label": (),
        "definition": (),
        "synonyms": ("synonym",),
    },
    needs=(("concept",),),
)

BY_OPTION = {"labels": LABELS, "boxes": BOXES, "ontology": VOCABULARY}
