"""A compiled ontology: plain, immutable, and readable by every service."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from sia_shared.domain.annotation import ResolvedConcept
from sia_shared.domain.names import near_spellings
from sia_shared.errors import BadInput

Folder = tuple[str, ...]
"""The folder names above an example, outermost first."""

Edited = Literal["name", "parent", "kept", "gone"]
"""A concept's name, its parent, that it stays without a folder, or that it is merged or deleted."""

COLLECTIONS = "urn:sia:collection:"
"""How the IRI of a root begins if SIA made it up, for concepts that have no one top."""
ONLY_FACET = "concept"
"""The name of the facet of a collection that was given none."""


class Concept(Struct, frozen=True, kw_only=True, omit_defaults=True):
    iri: str
    name: str
    label: str
    definition: str | None = None
    synonyms: tuple[str, ...] = ()
    """Other labels, in any language."""
    parents: tuple[str, ...] = ()
    properties: dict[str, tuple[str, ...]] = {}
    """Its own; `Taxonomy.resolve` adds the inherited ones."""
    folders: tuple[Folder, ...] = ()
    """Where its examples came from."""
    retired: bool = False
    """Deprecated or removed: never answered, but kept so that stored IRIs still resolve."""
    replaced_by: str | None = None
    by_hand: bool = False
    """Named by a person: it outlasts changes to the vocabulary and the folders."""
    edited: tuple[Edited, ...] = ()
    """What a person has decided about it, which every later build keeps to."""

    @property
    def deleted(self) -> bool:
        """Whether a person has removed it, without merging it into another."""
        return "gone" in self.edited and not self.replaced_by


class Facet(Struct, frozen=True, omit_defaults=True):
    """One question that a collection asks of each image. Its answers are the concepts below `root`.

    It takes one of them, or `several`.
    """

    name: str
    root: str
    several: bool = False


def fold(name: str) -> str:
    """The form in which names are compared: no case, no separators, one Unicode spelling."""
    return re.sub(r"[\s_\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def local_name(iri: str) -> str:
    return unquote(re.split(r"[#/:]", iri.rstrip("#/"))[-1])


class Taxonomy(Struct, frozen=True, dict=True, omit_defaults=True):
    """Concepts by IRI. There are no cycles, and every concept descends from `root`."""

    root: str
    concepts: dict[str, Concept]
    declared: tuple[Facet, ...] = ()
    """The facets that the collection was given, if any."""

    @cached_property
    def facets(self) -> tuple[Facet, ...]:
        """Those declared, or else one that takes in every concept."""
        return self.declared or (Facet(ONLY_FACET, self.root),)

    def facet_of(self, iri: str) -> Facet | None:
        """The first facet that has the concept, or the one that has taken its place."""
        return self._by_facet.get(self.current(iri)) if self.declared else self.facets[0]

    def facet_named(self, name: str) -> Facet:
        for facet in self.facets:
            if fold(facet.name) == fold(name):
                return facet
        known = ", ".join(facet.name for facet in self.facets)
        raise BadInput(f"no facet is called {name!r}; there are: {known}")

    def within(self, facet: Facet) -> "Taxonomy":
        """The facet's concepts alone, under its root. Each call gives the same object."""
        if facet.root == self.root:
            return self
        if facet not in self._branches:
            own = {iri for iri, each in self._by_facet.items() if each == facet}
            concepts = {
                iri: replace(
                    concept,
                    parents=tuple(filter(own.__contains__, concept.parents)),
                    replaced_by=concept.replaced_by if concept.replaced_by in own else None,
                )
                for iri, concept in self.concepts.items()
                if iri in own
            }
            self._branches[facet] = Taxonomy(facet.root, concepts, (facet,))
        return self._branches[facet]

    @property
    def made_up_root(self) -> bool:
        """Whether the root is only the collection's name, which says nothing of an image."""
        return self.root.startswith(COLLECTIONS)

    def ancestors(self, iri: str) -> list[str]:
        """The concept itself, then its ancestors, nearest first."""
        return reachable(iri, lambda each: self.concepts[each].parents)

    def descendants(self, iri: str) -> list[str]:
        """The concept itself, then everything below it."""
        return reachable(iri, lambda each: self.children.get(each, ()))

    def path(self, iri: str) -> list[str]:
        """IRIs by the shortest way from the root."""
        path = [iri]
        while parents := self.concepts[path[-1]].parents:
            path.append(min(parents, key=self._order.__getitem__))
        return path[::-1]

    def resolve(self, iri: str) -> ResolvedConcept:
        """The concept with its ancestry and properties, the nearest ancestor's value winning."""
        if iri not in self._resolved:
            concept = self.concepts[iri]
            properties: dict[str, tuple[str, ...]] = {}
            for ancestor in self.ancestors(iri):
                for name, values in self.concepts[ancestor].properties.items():
                    properties.setdefault(name, values)
            self._resolved[iri] = ResolvedConcept(
                iri=iri,
                name=concept.name,
                label=concept.label,
                definition=concept.definition,
                path=tuple(self.concepts[step].label for step in self.path(iri)),
                properties=properties,
                made_up_root=self.made_up_root,
            )
        return self._resolved[iri]

    def current(self, iri: str) -> str:
        """The concept that has taken this one's place, or else this one."""
        if not self.concepts[iri].replaced_by:
            return iri
        return reachable(iri, lambda each: filter(None, [self.concepts[each].replaced_by]))[-1]

    def concept_of(self, folder: Folder) -> str | None:
        """The concept that examples from this folder show."""
        return self._by_folder.get(_composed(folder))

    def named(self, name: str) -> list[str]:
        """Every concept with this IRI, name, label or synonym. Retired ones only if no other."""
        if name in self.concepts:
            return [name]
        found = self._by_name.get(fold(name), [])
        return [iri for iri in found if not self.concepts[iri].retired] or found

    def find(self, name: str) -> str:
        """The one concept that a request means, or an error that lists what it might mean."""
        found = self.named(name)
        if len(found) > 1:
            found = [iri for iri in found if self.concepts[iri].name == name] or found
        if len(found) == 1:
            return found[0]
        if found:
            choices = "; ".join(f"{' > '.join(self.resolve(iri).path)} ({iri})" for iri in found)
            apart = len(set(map(self.facet_of, found))) == len(found)
            which = "the facet or the IRI" if apart else "the IRI"
            raise BadInput(f"{name!r} could be several concepts; give {which}: {choices}")
        near = ", ".join(self.concepts[iri].label for iri in self.nearest(name))
        raise BadInput(f"no concept is called {name!r}" + (f"; nearest: {near}" if near else ""))

    def nearest(self, name: str) -> list[str]:
        """Up to three concepts whose names are spelt most like this."""
        spellings = near_spellings(fold(name), self._by_name)
        return list(dict.fromkeys(self._by_name[spelling][0] for spelling in spellings))

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for concept in self.concepts.values():
            for parent in concept.parents:
                children[parent].append(concept.iri)
        return dict(children)

    @cached_property
    def _order(self) -> dict[str, int]:
        return {iri: place for place, iri in enumerate(self.descendants(self.root))}

    @cached_property
    def _by_facet(self) -> dict[str, Facet]:
        facets = reversed(self.facets)
        return {iri: facet for facet in facets for iri in self.descendants(facet.root)}

    @cached_property
    def _branches(self) -> dict[Facet, "Taxonomy"]:
        return {}

    @cached_property
    def _resolved(self) -> dict[str, ResolvedConcept]:
        return {}

    @cached_property
    def _by_folder(self) -> dict[Folder, str]:
        concepts = self.concepts.values()
        return {_composed(f): self.current(each.iri) for each in concepts for f in each.folders}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for concept in self.concepts.values():
            names = [concept.name, concept.label, local_name(concept.iri), *concept.synonyms]
            names += [folder[-1] for folder in concept.folders if folder]
            for name in dict.fromkeys(map(fold, names)):
                index[name].append(concept.iri)
        return dict(index)


def _composed(folder: Folder) -> Folder:
    return tuple(unicodedata.normalize("NFC", name) for name in folder)


def reachable(start: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """Breadth first, each node once."""
    order, seen = [start], {start}
    for node in order:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                order.append(neighbour)
    return order
