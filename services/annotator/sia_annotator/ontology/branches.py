"""Gives each facet a branch of its own, directly under the collection's root."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from shlex import quote

from msgspec.structs import replace

from sia_annotator.ontology.facets import Shares, branch_named, has_children
from sia_shared.domain.annotation import Box
from sia_shared.domain.asking import Asked, Filed, crowding, given_several, no_such_facet
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import COLLECTIONS, ONLY_FACET, Facet, Folder, Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.tables.text import listed
from sia_shared.words import iris


class Branches:
    """Finds the facets in a `taxonomy` that was built without regard to them.

    `placed` has each folder's concept, and `corrected` those that people have
    given to photos. `notes` tell the user of all that is not as they may expect.
    """

    def __init__(
        self,
        taxonomy: Taxonomy,
        shares: Shares,
        placed: Mapping[Folder, str | None],
        previous: Taxonomy | None,
        corrected: Collection[str],
    ) -> None:
        self._taxonomy, self._shares, self._previous = taxonomy, shares, previous
        self.notes: list[str] = []
        tops = {key: placed.get(top) for key, top in shares.tops.items()}
        found = {
            key: shares.branches.get(key) or tops.get(key) or branch_named(facet.name, taxonomy)
            for key, facet in shares.asked.items()
            if key != shares.heir
        }
        self._roots = {
            key: iri for key, iri in found.items() if iri and has_children(iri, taxonomy)
        }
        self._refuse_nesting()
        self._rest, self._emptied = self._outside()
        self._heir = shares.heir if self._rest else None
        if self._rest and not self._heir and (not self._roots or self._must_be_kept(corrected)):
            self._heir = ONLY_FACET

    def declared(self, collection: str, *, several: bool, strict: bool) -> Taxonomy:
        """The taxonomy with its facets. If `strict`, a facet that names nothing is refused."""
        asked = dict(self._shares.asked)
        for key in [key for key in asked if key not in self._roots and key != self._heir]:
            self._lacking(asked.pop(key).name, strict=strict)
        if self._heir == ONLY_FACET and ONLY_FACET not in asked:
            asked = {ONLY_FACET: Asked(ONLY_FACET), **asked}
        many = given_several(list(asked.values())) if several and asked else ""
        facets = {key: each.several or key == fold(many) for key, each in asked.items()}
        if not self._roots and self._heir in (None, ONLY_FACET):
            only = Facet(ONLY_FACET, self._taxonomy.root, several=True)
            return replace(self._taxonomy, declared=(only,) * any(facets.values()))

        top = COLLECTIONS + iris.slug(collection)
        roots = {
            key: self._roots.get(key) or f"{top}/{iris.slug(asked[key].name)}" for key in asked
        }
        names = {key: self._name(asked[key].name, roots[key]) for key in asked}
        taxonomy = self._rearranged(top, collection, roots, names)
        self._note_the_rest(names)
        return replace(
            taxonomy, declared=tuple(Facet(names[k], roots[k], facets[k]) for k in asked)
        )

    def _name(self, typed: str, root: str) -> str:
        """A facet that was given as an IRI or a path is called by its concept's label."""
        is_plain = not iris.is_iri(typed) and ">" not in typed
        concept = self._taxonomy.concepts.get(root)
        return typed if is_plain or not concept else concept.label

    def _rearranged(
        self, top: str, collection: str, roots: Mapping[str, str], names: Mapping[str, str]
    ) -> Taxonomy:
        taxonomy = self._taxonomy
        concepts, home = dict(taxonomy.concepts), roots[self._heir] if self._heir else top
        for iri, concept in taxonomy.concepts.items():
            if iri.startswith(COLLECTIONS):
                concepts[iri] = replace(concept, parents=(home,), retired=True, replaced_by=home)
            else:
                parents = (
                    home if p.startswith(COLLECTIONS) else p for p in concept.parents or [top]
                )
                retired = concept.retired or iri in self._emptied
                concepts[iri] = replace(
                    concept, parents=(*dict.fromkeys(parents),), retired=retired
                )
        for key, iri in self._roots.items():
            # What a branch inherited in the vocabulary moves with it.
            inherited = taxonomy.resolve(iri) if key in self._shares.branches else concepts[iri]
            concepts[iri] = replace(concepts[iri], parents=(top,), properties=inherited.properties)
        if self._heir:
            concepts[home] = replace(iris.named_concept(home, names[self._heir]), parents=(top,))
        concepts[top] = iris.named_concept(top, collection)
        return Taxonomy(top, concepts)

    def _refuse_nesting(self) -> None:
        names = {key: self._shares.asked[key].name for key in self._roots}
        for key, iri in self._roots.items():
            above = self._taxonomy.ancestors(iri)
            # The root holds even a top folder that stands beside the vocabulary.
            if key in self._shares.tops and key not in self._shares.branches:
                above = [iri]
            for other in (k for k, root in self._roots.items() if k != key and root in above):
                if self._roots[other] == iri:
                    raise BadInput(f"the facets {names[key]!r} and {names[other]!r} are the same")
                raise BadInput(
                    f"the facet {names[key]!r} lies inside the facet {names[other]!r}."
                    " A concept belongs to one facet, so give only one of the two"
                )

    def _outside(self) -> tuple[list[str], set[str]]:
        """The concepts in use that are in no facet, and apart those that held only facets."""
        taxonomy, roots = self._taxonomy, self._roots.values()
        inside = {iri for root in roots for iri in taxonomy.descendants(root)}
        above = {iri for root in roots for iri in taxonomy.ancestors(root)} - inside
        outside = [
            iri
            for iri, concept in taxonomy.concepts.items()
            if not (iri in inside or concept.retired or iri.startswith(COLLECTIONS))
        ]
        own = (iri for iri in outside if iri not in above or taxonomy.concepts[iri].folders)
        emptied = above.difference(*map(taxonomy.ancestors, own)).intersection(outside)
        return [iri for iri in outside if iri not in emptied], emptied

    def _must_be_kept(self, corrected: Collection[str]) -> bool:
        """Whether what is in no facet is the whole vocabulary, or was taught without facets."""
        if self._shares.vocabulary and not self._shares.branches:
            return True
        if not (previous := self._previous):
            return False
        rest = set(self._rest)
        return any(
            (old.folders or old.by_hand or old.iri in corrected)
            and old.iri in self._taxonomy.concepts
            and self._taxonomy.current(old.iri) in rest
            and (facet := previous.facet_of(old.iri))
            and facet.name == ONLY_FACET
            for old in previous.concepts.values()
        )

    def _lacking(self, name: str, *, strict: bool) -> None:
        """Refuses or notes a facet that has no concepts."""
        taxonomy, previous = self._taxonomy, self._previous
        was_one = previous and any(previous.concepts[iri].retired for iri in previous.named(name))
        was_one = was_one or (previous and fold(name) in (fold(f.name) for f in previous.facets))
        if was_one or not strict or fold(name) == ONLY_FACET:
            self.notes.append(f"{name} has no concepts, so it is not asked")
            return
        if taxonomy.named(name):
            raise BadInput(f"the facet {name!r} has no concepts below it to choose from")
        top = taxonomy.children.get(taxonomy.root, []) if taxonomy.made_up_root else [taxonomy.root]
        groups = {
            iri: concept.label
            for iri, concept in taxonomy.concepts.items()
            if has_children(iri, taxonomy) and not iri.startswith(COLLECTIONS)
        }
        raise no_such_facet(name, groups.values(), [groups[iri] for iri in top if iri in groups])

    def _note_the_rest(self, names: Mapping[str, str]) -> None:
        taxonomy, rest = self._taxonomy, set(self._rest)
        tops = [i for i in self._rest if rest.isdisjoint(taxonomy.concepts[i].parents)]
        labels = [taxonomy.concepts[iri].label for iri in tops]
        if self._heir:
            self.notes.append(f"{names[self._heir]} has {listed(labels, 5)}, with all below")
        elif labels:
            taught = any(taxonomy.concepts[iri].folders for iri in rest)
            self.notes.append(
                f"In no facet, so never answered{' and their examples unused' * taught}:"
                f" {listed(labels, 5)}. To ask for them too, say --facet {ONLY_FACET}"
            )
        for key, iri in self._roots.items():
            if folders := taxonomy.concepts[iri].folders:
                self.notes.append(
                    f"The photos directly in {quote('/'.join(folders[0]))} have no {names[key]};"
                    " put each in a folder below it"
                )


def home_for(name: str, taxonomy: Taxonomy) -> str:
    """The concept under which a new one goes if it is given no parent."""
    roots = [facet.root for facet in taxonomy.facets]
    if len(homes := [root for root in roots if root.startswith(COLLECTIONS)] or roots) > 1:
        names = ", ".join(taxonomy.concepts[root].label for root in roots)
        raise BadInput(f"which facet is {name!r} of? Give it a parent, such as one of: {names}")
    return homes[0]


def crowded(examples: Iterable[StoredExample], taxonomy: Taxonomy) -> str | None:
    """What to say if many examples have several concepts of a facet that takes one answer."""
    labels: dict[tuple[str, Box | None, str], list[tuple[str, str]]] = defaultdict(list)
    for example in examples:
        iri = example.concept_in(taxonomy) if example.folder else None
        if iri and example.image and (facet := taxonomy.facet_of(iri)) and not facet.several:
            labels[facet.name, example.image.box, example.image.key].append((example.file, iri))
    return crowding(
        Filed(facet, own[0][0], box, _most_exact([iri for _, iri in own], taxonomy))
        for (facet, box, _), own in labels.items()
    )


def _most_exact(concepts: Sequence[str], taxonomy: Taxonomy) -> list[Folder]:
    """The paths of those of the concepts that no other implies."""
    implied = {above for iri in concepts for above in taxonomy.ancestors(iri)[1:]}
    return [taxonomy.resolve(iri).lineage for iri in dict.fromkeys(concepts) if iri not in implied]
