"""Concepts' names in messages: which a mistyped one might be, and how to tell equal ones apart."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher, get_close_matches
from typing import Protocol

NEAR = 0.8
"""The share of their letters that two spellings must have in common, in order."""


class Linked(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def parents(self) -> tuple[str, ...]: ...


def near_spellings(typed: str, known: Iterable[str]) -> list[str]:
    """Up to three known names that `typed` could be a slip for, the likeliest first."""
    return [
        name
        for name in get_close_matches(typed, known)
        # Two swapped letters cost a short name more than `NEAR` allows.
        if SequenceMatcher(None, name, typed).ratio() >= NEAR or sorted(name) == sorted(typed)
    ]


def told_apart(concepts: Mapping[str, Linked]) -> dict[str, str]:
    """Each concept's label, by IRI. Equal labels get as many ancestors as it takes: Dairy > Milk.

    If even their whole paths are equal, they get their IRIs.
    """
    names = {iri: concept.label for iri, concept in concepts.items()}
    tops = {iri: iri for iri in concepts}
    while clashing := _clashing(names, tops):
        for iri in clashing:
            parents = [each for each in concepts[tops.pop(iri)].parents if each in concepts]
            if parents:
                names[iri], tops[iri] = f"{concepts[parents[0]].label} > {names[iri]}", parents[0]
    return names | {iri: f"{concepts[iri].label} ({iri})" for iri in _clashing(names, names)}


def _clashing(names: Mapping[str, str], among: Mapping[str, str]) -> list[str]:
    """Those `among` the IRIs whose name another has too."""
    bearers = defaultdict(list)
    for iri, name in names.items():
        bearers[name.casefold()].append(iri)
    return [iri for iris in bearers.values() if len(iris) > 1 for iri in iris if iri in among]
