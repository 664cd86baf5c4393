"""The facets that a collection is asked to have, and whether its labels suit them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from shlex import quote
from typing import NamedTuple

from sia_shared.domain.annotation import Box
from sia_shared.domain.names import near_spellings
from sia_shared.domain.taxonomy import ONLY_FACET, Folder, fold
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


class Filed(NamedTuple):
    """A photo's labels in one facet, of which none is an ancestor of another."""

    facet: str
    file: str
    box: Box | None
    labels: Sequence[Folder]


def asked(facets: Iterable[str]) -> dict[str, Asked]:
    """The facets in order, by their folded names."""
    found: dict[str, Asked] = {}
    for facet in map(Asked.parse, facets):
        if fold(facet.name) in found:
            raise BadInput(f"the facet {facet.name!r} is given twice")
        found[fold(facet.name)] = facet
    return found


def in_force(facets: Iterable[str], *, several: bool) -> dict[str, Asked]:
    """The facets that a collection's settings give it, of which there is always one."""
    found = asked(facets) or {ONLY_FACET: Asked(ONLY_FACET)}
    if several:
        name = given_several(list(found.values()))
        found[fold(name)] = Asked(name, several=True)
    return found


def given_several(facets: Sequence[Asked]) -> str:
    """Which facet the setting `several` is about: the only one, or else `concept`.

    Among other facets it is a leftover, and harmless once one of them is said to take several.
    """
    for facet in facets:
        if len(facets) == 1 or fold(facet.name) == ONLY_FACET:
            return facet.name
    if said := [facet.name for facet in facets if facet.several]:
        return said[0]
    raise BadInput(
        f"--several is for a collection of one facet, and this one has {len(facets)}."
        f" Say it of each facet that needs it, as in {option_for(facets[0]._replace(several=True))}"
    )


def no_such_facet(name: str, groups: Iterable[str], tops: Sequence[str]) -> BadInput:
    """`groups` are the names that a facet could have, and `tops` the broadest of them."""
    spelt = {fold(each): each for each in groups}
    near = [spelt[each] for each in near_spellings(fold(name), spelt)]
    there = f"; {'nearest' if near else 'there are'}: {', '.join(near or tops[:10])}"
    problem = f"the facet {name!r} is no column, top folder or concept of the vocabulary"
    return BadInput(problem + there * bool(near or tops))


def crowding(photos: Iterable[Filed]) -> str | None:
    """What to say if many photos have several labels in a facet that takes one answer."""
    groups = defaultdict(list)
    for photo in photos:
        # A photo may have any number of regions, which would hide how it is labelled itself.
        groups[photo.facet, photo.box is None].append(photo)
    for group in groups.values():
        crowded = [photo for photo in group if len(photo.labels) > 1]
        if len(crowded) >= max(MANY_PHOTOS, MANY_SHARE * len(group)):
            return _complaint(crowded, len(group))
    return None


def _complaint(crowded: Sequence[Filed], total: int) -> str:
    facet, file, _, paths = crowded[0]
    names = ", ".join(path[-1] for path in paths[:4])
    found = f"{len(crowded):,} of {total:,} photos have several"
    if fold(facet) != ONLY_FACET:
        return (
            f"{found} labels for {facet}, such as {file} ({names}), but that facet gives one."
            f" If a photo can have several, say {option_for(Asked(facet, True))}"
        )
    advice = "If a photo can have several, say --several"
    tops = [[path[0] for path in photo.labels if len(path) > 1] for photo in crowded]
    if all(len(set(each)) == len(photo.labels) for each, photo in zip(tops, crowded, strict=True)):
        options = " ".join(option_for(Asked(top)) for top in tops[0])
        advice += f". If these answer separate questions, say {options}"
    return f"{found} labels, such as {file} ({names}), but a photo gets one concept. {advice}"


def option_for(facet: Asked) -> str:
    """`--facet` as it would be typed."""
    return f"--facet {quote(str(facet))}"
