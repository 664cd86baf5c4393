"""A person's edits to the concepts. Each is marked on its concept, so that later builds keep it."""

import re

from msgspec.structs import replace

from sia_annotator.ontology.build import with_concept
from sia_annotator.ontology.edited import marked, without_gone
from sia_shared.domain.taxonomy import COLLECTIONS, Concept, Folder, Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.words import iris


def meant(taxonomy: Taxonomy, text: str) -> str:
    """The concept in use that a name, an IRI or a path such as `Fruit/Orange` means."""
    *above, name = (each.strip() for each in re.split("[/>]", text))
    if above and not taxonomy.named(text):
        wanted = [fold(each) for each in above if each]
        paths = {iri: [*map(fold, taxonomy.resolve(iri).path[:-1])] for iri in taxonomy.named(name)}
        found = [iri for iri, path in paths.items() if path[len(path) - len(wanted) :] == wanted]
        text = found[0] if len(found) == 1 else name if not wanted else text
    concept = taxonomy.concepts[taxonomy.find(text)]
    if concept.retired:
        heir = taxonomy.concepts[taxonomy.current(concept.iri)]
        fate = "has been removed" if heir.retired else f"has become {heir.label}"
        raise BadInput(f"{concept.label} {fate}")
    return concept.iri


def is_frame(taxonomy: Taxonomy, iri: str) -> bool:
    """Whether the concept only holds others: a facet's root, or a root that SIA made up."""
    roots = (facet.root for facet in taxonomy.declared if facet.root != taxonomy.root)
    return iri.startswith(COLLECTIONS) or iri in roots


def added(taxonomy: Taxonomy, name: str, parent: str | None) -> tuple[Taxonomy, str]:
    """With a new concept, whose IRI is given too. One that was deleted there comes back."""
    after, iri = with_concept(taxonomy, name, parent and meant(taxonomy, parent))
    concept = after.concepts[iri]
    if after is taxonomy:
        if parent and meant(taxonomy, parent) not in concept.parents:
            raise BadInput(
                f"there is a {_path(taxonomy, iri)} already; move it, or use another name"
            )
        return taxonomy, iri
    deleted = [taxonomy.concepts[e] for e in taxonomy.named(name) if taxonomy.concepts[e].deleted]
    if len(deleted) == 1 and (not parent or deleted[0].parents == concept.parents):
        parents = [each for each in deleted[0].parents if not taxonomy.concepts[each].retired]
        concept = replace(deleted[0], parents=(*parents, *concept.parents)[:1])
        return _revived(taxonomy, marked(concept, "parent")), concept.iri
    return _with(taxonomy, marked(concept, "parent")), concept.iri


def _revived(taxonomy: Taxonomy, concept: Concept) -> Taxonomy:
    """With a deleted concept in use again, and those that were deleted below it."""
    concepts = {**taxonomy.concepts, concept.iri: concept}
    for old in map(concepts.__getitem__, taxonomy.descendants(concept.iri)):
        parents = tuple(each for each in old.parents if not concepts[each].retired)
        if old.deleted and parents:
            marks = tuple(each for each in old.edited if each != "gone")
            concepts[old.iri] = replace(old, retired=False, edited=marks, parents=parents)
    return replace(taxonomy, concepts=concepts)


def renamed(taxonomy: Taxonomy, concept: str, name: str) -> Taxonomy:
    old = _own(taxonomy, concept, "renamed", root_too=True)
    if not fold(name := name.strip()):
        raise BadInput("a concept needs a name")
    new = replace(old, name=name, label=iris.named_concept(old.iri, name).label)
    _refuse_twin(taxonomy, new)
    return _with(taxonomy, marked(new, "name"))


def moved(taxonomy: Taxonomy, concept: str, parent: str | None) -> Taxonomy:
    old = _own(taxonomy, concept, "moved")
    facet = taxonomy.facet_of(old.iri)
    above = meant(taxonomy, parent) if parent else facet.root if facet else taxonomy.root
    if old.iri in taxonomy.ancestors(above):
        inside = (
            "itself" if above == old.iri else f"{taxonomy.concepts[above].label}, which is below it"
        )
        raise BadInput(f"{old.label} cannot go under {inside}")
    _refuse_twin(taxonomy, new := replace(old, parents=(above,)))
    return _with(kept(taxonomy, above), marked(new, "parent"))


def merged(taxonomy: Taxonomy, concept: str, into: str) -> Taxonomy:
    heir = meant(taxonomy, into)
    found = taxonomy.named(concept)
    if len(found) == 1 and found != [heir] and taxonomy.current(found[0]) == heir:
        return taxonomy
    old, label = _own(taxonomy, concept, "merged"), taxonomy.concepts[heir].label
    if heir == old.iri:
        raise BadInput(f"{old.label} cannot be merged into itself")
    if is_frame(taxonomy, heir):
        raise BadInput(f"{label} only holds concepts; merge {old.label} into one below it")
    if taxonomy.facet_of(heir) != taxonomy.facet_of(old.iri):
        raise BadInput(f"{old.label} and {label} are of different facets; move one of them first")
    gone = marked(replace(old, retired=True, replaced_by=heir), "gone")
    return without_gone(_with(kept(taxonomy, heir), gone))


def deleted(taxonomy: Taxonomy, concept: str) -> Taxonomy:
    """Without the concept, and without those below it that have no other parent."""
    gone = replace(_own(taxonomy, concept, "deleted"), retired=True)
    return without_gone(_with(taxonomy, marked(gone, "gone")))


def kept(taxonomy: Taxonomy, iri: str) -> Taxonomy:
    """With a concept that edits rely on, which must not go with its folder."""
    concept = taxonomy.concepts[iri]
    return taxonomy if is_frame(taxonomy, iri) else _with(taxonomy, marked(concept, "kept"))


def adopted(taxonomy: Taxonomy, folder: Folder, iri: str) -> Taxonomy:
    """With a new folder's concept merged, from the start, into one that a person has named."""
    own = iris.named_concept(iris.mint(*folder), folder[-1])
    if own.iri in taxonomy.concepts and not taxonomy.concepts[own.iri].retired:
        return taxonomy
    gone = replace(own, parents=(iri,), folders=(folder,), retired=True, replaced_by=iri)
    return _with(taxonomy, marked(gone, "gone"))


def _own(taxonomy: Taxonomy, text: str, done: str, *, root_too: bool = False) -> Concept:
    concept = taxonomy.concepts[meant(taxonomy, text)]
    if is_frame(taxonomy, concept.iri) or (concept.iri == taxonomy.root and not root_too):
        what = "the root" if concept.iri == taxonomy.root else "a facet"
        raise BadInput(f"{concept.label} is {what} of the collection, so it cannot be {done}")
    return concept


def _refuse_twin(taxonomy: Taxonomy, concept: Concept) -> None:
    for iri in (each for parent in concept.parents for each in taxonomy.children.get(parent, ())):
        other = taxonomy.concepts[iri]
        if iri != concept.iri and not other.retired and fold(other.label) == fold(concept.label):
            raise BadInput(
                f"there is a {_path(taxonomy, iri)} already; to join the two, merge them"
            )


def _path(taxonomy: Taxonomy, iri: str) -> str:
    return " > ".join(taxonomy.resolve(iri).lineage)


def _with(taxonomy: Taxonomy, concept: Concept) -> Taxonomy:
    return replace(taxonomy, concepts={**taxonomy.concepts, concept.iri: concept})
