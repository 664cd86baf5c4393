"""The facets that a collection is asked to have, and whether its labels suit them."""

from collections.abc import Iterable, Sequence
from shlex import quote
from typing import NamedTuple

from sia_shared.domain.taxonomy import ONLY_FACET, fold
from sia_shared.errors import BadInput

SEVERAL, ONE, NONE = "several", "one", "none"
MANY_PHOTOS, MANY_SHARE = 3, 0.1
"""Fewer photos than this under several concepts are taken for slips in filing."""


class Asked(NamedTuple):
    """A facet as it is typed after `--facet`."""

    name: str
    several: bool = False

    @staticmethod
    def parse(text: str) -> "Asked":
        name, colon, kind = text.rpartition(":")
        if not (colon and fold(kind) in (SEVERAL, ONE)):
            name, kind = text, ONE
        if not fold(name):
            raise BadInput(f"the facet {text!r} has no name; write NAME or NAME:several")
        return Asked(name.strip(), fold(kind) == SEVERAL)

    def __str__(self) -> str:
        return f"{self.name}:{SEVERAL}" if self.several else self.name


def asked(facets: Iterable[str]) -> dict[str, Asked]:
    """The facets in order, by their folded names."""
    found: dict[str, Asked] = {}
    for facet in map(Asked.parse, facets):
        if fold(facet.name) in found:
            raise BadInput(f"the facet {facet.name!r} is given twice")
        found[fold(facet.name)] = facet
    return found


def given_several(names: Sequence[str]) -> str:
    """Which of the facets the setting `several` is about: the only one, or the original one."""
    if len(names) == 1:
        return names[0]
    if names and ONLY_FACET not in map(fold, names):
        raise BadInput(
            f"--several is for a collection of one facet, and this one has {len(names)}."
            f" Say it of each facet that needs it, as in {_option(Asked(names[0], True))}"
        )
    return ONLY_FACET


def crowding(facet: str, photos: Sequence[tuple[str, Sequence[Sequence[str]]]]) -> str | None:
    """What to say if many photos have several labels in a facet that takes one answer.

    `photos` has each photo's file and the paths of its labels there, none an ancestor of another.
    """
    crowded = [(file, paths) for file, paths in photos if len(paths) > 1]
    if len(crowded) < max(MANY_PHOTOS, MANY_SHARE * len(photos)):
        return None
    file, paths = crowded[0]
    names = ", ".join(path[-1] for path in paths[:4])
    found = f"{len(crowded):,} of {len(photos):,} photos have several"
    if fold(facet) != ONLY_FACET:
        return (
            f"{found} labels for {facet}, such as {file} ({names}), but that facet gives one."
            f" If a photo can have several, say {_option(Asked(facet, True))}"
        )
    advice = "If a photo can have several, say --several"
    tops = [[path[0] for path in paths if len(path) > 1] for _, paths in crowded]
    if all(len(set(each)) == len(paths) for each, (_, paths) in zip(tops, crowded, strict=True)):
        options = " ".join(_option(Asked(top)) for top in tops[0])
        advice += f". If these answer separate questions, say {options}"
    return f"{found} labels, such as {file} ({names}), but a photo gets one concept. {advice}"


def _option(facet: Asked) -> str:
    return f"--facet {quote(str(facet))}"
