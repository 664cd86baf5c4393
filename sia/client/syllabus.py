"""What a collection is to be taught: its facets, and the concepts that it knows already."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from sia.catalogue.copies import gathered
from sia.files import Photo
from sia.sources.memory import InMemory
from sia_shared.domain.asking import (
    NONE,
    Asked,
    Filed,
    asked,
    crowding,
    given_several,
    in_force,
    no_such_facet,
)
from sia_shared.domain.taxonomy import COLLECTIONS, ONLY_FACET, Folder, fold, reachable
from sia_shared.errors import BadInput, NotFound
from sia_shared.wire.api import CollectionSettings, Node

if TYPE_CHECKING:
    from sia.client.learning import Learning


@dataclass(frozen=True)
class Syllabus:
    """`before` are the collection's settings, and `changes` those that are about to change."""

    before: CollectionSettings
    nodes: Sequence[Node]
    changes: Mapping[str, Any]

    @staticmethod
    def of(client: "Learning", name: str, changes: Mapping[str, Any] | None = None) -> "Syllabus":
        try:
            return Syllabus(client.collection(name).settings, client.concepts(name), changes or {})
        except NotFound:
            return Syllabus(CollectionSettings(), (), changes or {})

    def asking(self, given: Sequence[str] | None, *, several: bool | None) -> "Syllabus":
        """With the changes that `--facet` and `--several` make to what is remembered.

        A facet is added, and keeps its kind unless that is given. `none` forgets all the others.
        """
        texts = [text for text in given or () if text != NONE]
        remembered = {} if NONE in (given or ()) else self.facets
        old = {key: remembered[key] for key in asked(self.before.facets) if remembered}
        new = asked(texts)
        for text, key in zip(texts, new, strict=True):
            if key in remembered and new[key].name == text.strip():
                new[key] = Asked(new[key].name, remembered[key].several)
        facets = new if new.keys() >= old.keys() else old | new
        if ONLY_FACET not in facets and (not facets or (self.nodes and ONLY_FACET in self.facets)):
            several = self.before.several if several is None else several
        elif several is not None:
            name = given_several(list(facets.values()))
            facets[fold(name)], several = Asked(name, several), False
        changes = {"facets": tuple(map(str, facets.values())), "several": bool(several)}
        return replace(self, changes=changes)

    @property
    def after(self) -> CollectionSettings:
        return replace(self.before, **self.changes)

    @cached_property
    def facets(self) -> dict[str, Asked]:
        """By folded name. What was taught without facets stays, as the facet `concept`."""
        after = self.after
        kept = any(n.iri.startswith(COLLECTIONS) and n.name == ONLY_FACET for n in self.nodes)
        kept = kept or (bool(self.nodes) and not self.before.facets)
        names = [ONLY_FACET] * (kept and ONLY_FACET not in asked(after.facets))
        return in_force([*names, *after.facets], several=after.several)

    @property
    def is_plain(self) -> bool:
        """Whether each photo gets one concept and no more."""
        return list(self.facets.values()) == [Asked(ONLY_FACET)]

    def knows(self, name: str) -> bool:
        return fold(name) in self._named

    def examples(self, photos: Iterable[Photo], *, vocabulary: bool) -> Iterable[Photo]:
        """The photos as they are to be sent, once their labels are seen to suit the facets.

        The gateway checks as much, but only after every photo has been described. What a new
        `vocabulary` may settle is left to it, and so are photos in memory, which may be many.
        """
        first = next(rest := iter(photos), None)
        if first is None or isinstance(first, InMemory):
            return chain([first], rest) if first else ()
        given = [first, *rest]
        once = gathered(given)
        if not vocabulary:
            self._check_facets(once)
            if complaint := crowding(filed for photo in once for filed in self._filed(photo)):
                raise BadInput(complaint)
        # In a plain collection a copy is a slip, which the fit reports by both its names.
        return given if self.is_plain else once

    def _check_facets(self, photos: Sequence[Photo]) -> None:
        labels = {label for photo in photos for label in photo.labels}
        names = {fold(name) for label in labels for name in label}
        for key, facet in self.facets.items():
            if not (self.nodes or key == ONLY_FACET or key in names or ">" in key):
                groups = sorted({label[0] for label in labels if label[1:]})
                raise no_such_facet(facet.name, groups, groups)

    def _filed(self, photo: Photo) -> Iterator[Filed]:
        """The photo's labels in each facet that takes one answer."""
        labels = defaultdict(list)
        for label in photo.labels:
            labels[self._facet_of(label)].append(label)
        for key, own in labels.items():
            if key and not (facet := self.facets[key]).several:
                yield Filed(facet.name, photo.file, photo.box, self._most_exact(own))

    def _facet_of(self, label: Folder) -> str | None:
        """None where only the vocabulary could tell."""
        if fold(label[0]) in self.facets:
            return fold(label[0])
        return ONLY_FACET if list(self.facets) == [ONLY_FACET] else None

    def _most_exact(self, labels: list[Folder]) -> list[Folder]:
        """Those that no other implies, by its path or by the collection's hierarchy."""
        if len(labels) == 1:
            return labels
        distinct = {tuple(map(fold, label)): label for label in labels}
        implied = {name for path in distinct for name in (*path[:-1], *self._above(path[-1]))}
        return [label for path, label in distinct.items() if path[-1] not in implied]

    def _above(self, name: str) -> list[str]:
        nodes = self._by_iri
        lines = (reachable(iri, lambda i: nodes[i].parents) for iri in self._named.get(name, ()))
        return [fold(nodes[iri].label) for line in lines for iri in line[1:]]

    @cached_property
    def _by_iri(self) -> dict[str, Node]:
        return {node.iri: node for node in self.nodes}

    @cached_property
    def _named(self) -> dict[str, set[str]]:
        named = defaultdict(set)
        for node in self.nodes:
            for name in (node.name, node.label):
                named[fold(name)].add(node.iri)
        return dict(named)
