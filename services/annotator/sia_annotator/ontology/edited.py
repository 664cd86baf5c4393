"""Repeats in a new taxonomy the edits that a person made to the one before."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from sia_annotator.ontology.hierarchy import Concepts
from sia_shared.domain.taxonomy import COLLECTIONS, Concept, Edited, Taxonomy, fold, reachable
from sia_shared.words import iris


def marked(concept: Concept, mark: Edited) -> Concept:
    return replace(concept, edited=tuple(sorted({*concept.edited, mark})))


def with_edits(
    previous: Taxonomy, taxonomy: Taxonomy, heirs: Mapping[str, str], collection: str
) -> Taxonomy:
    """`taxonomy` has every concept of `previous`. `heirs` says which of those have a new IRI.

    The edits of a concept whose folder was renamed or moved pass on, unless that undid them.
    """
    edited = {
        heir: old
        for old in previous.concepts.values()
        if old.edited and (not old.retired or "gone" in old.edited)
        for heir in [heirs.get(old.iri, old.iri)]
        if heir == old.iri or heir not in previous.concepts or previous.concepts[heir].retired
    }
    if not edited:
        return taxonomy
    taxonomy = _under_a_free_root(taxonomy, edited, collection)
    concepts, root = dict(taxonomy.concepts), taxonomy.root
    for iri, old in edited.items():
        new = concepts[iri]
        if "name" in old.edited and _last_name(old) in (None, _last_name(new) or _last_name(old)):
            new = marked(replace(new, name=old.name, label=old.label), "name")
        concepts[iri] = marked(new, "kept") if "kept" in old.edited else new
    moves = {i: old for i, old in edited.items() if "parent" in old.edited and i != root}
    built = {iri: concepts[iri].parents for iri in moves}
    for iri in moves:  # all are let go first, since one may go under what was its child
        concepts[iri] = replace(concepts[iri], parents=(root,))
    for iri, old in moves.items():
        choices = (_current(each, concepts) for each in (*old.parents, *built[iri]))
        free = (e for e in choices if not concepts[e].retired and iri not in _above(e, concepts))
        concepts[iri] = marked(replace(concepts[iri], parents=(next(free, root),)), "parent")
    for iri, old in edited.items():
        heir = old.replaced_by and _current(old.replaced_by, concepts)
        if "gone" in old.edited and heir != iri and not (heir and _is_lost(concepts[heir])):
            concepts[iri] = marked(replace(concepts[iri], retired=True, replaced_by=heir), "gone")
    return without_gone(replace(taxonomy, concepts=concepts))


def without_gone(taxonomy: Taxonomy) -> Taxonomy:
    """With no concept in use under one that a person has merged or deleted.

    The children of a merged concept pass to its heir. Those of a deleted one are deleted too,
    unless they have another parent.
    """
    concepts, taken_in = dict(taxonomy.concepts), defaultdict[str, list[str]](list)
    waiting = [
        child
        for iri, concept in concepts.items()
        if "gone" in concept.edited
        for child in taxonomy.children.get(iri, ())
    ]
    for iri in waiting:
        if not (concept := concepts[iri]).retired:
            found = (new for old in concept.parents for new in _in_place_of(old, iri, concepts))
            if parents := tuple(dict.fromkeys(found)):
                concepts[iri] = replace(concept, parents=parents)
                for parent in parents:
                    taken_in[parent].append(iri)
            else:
                concepts[iri] = marked(replace(concept, retired=True), "gone")
                waiting += [*taxonomy.children.get(iri, ()), *taken_in[iri]]
    return replace(taxonomy, concepts=concepts)


def _in_place_of(parent: str, child: str, concepts: Concepts) -> list[str]:
    """The concepts in use that a child goes under, in place of this parent."""
    if "gone" not in concepts[parent].edited:
        return [parent]
    if concepts[heir := _current(parent, concepts)].retired:
        return []
    if child not in _above(heir, concepts):
        return [heir]
    return [new for old in concepts[parent].parents for new in _in_place_of(old, child, concepts)]


def _under_a_free_root(taxonomy: Taxonomy, edited: Concepts, collection: str) -> Taxonomy:
    """With a root that is made up, if an edit is about the only top concept or stands beside it."""
    own = edited.get(taxonomy.root)
    is_beside = any(
        "parent" in old.edited and not old.retired and old.parents[0].startswith(COLLECTIONS)
        for old in edited.values()
    )
    is_needed = is_beside or (own and {"parent", "gone"} & {*own.edited})
    return with_made_up_root(taxonomy, collection) if is_needed else taxonomy


def with_made_up_root(taxonomy: Taxonomy, collection: str) -> Taxonomy:
    """With a root that is named after the collection, above any that it had."""
    if taxonomy.made_up_root:
        return taxonomy
    top = COLLECTIONS + iris.slug(collection)
    below = replace(taxonomy.concepts[taxonomy.root], parents=(top,))
    concepts = {**taxonomy.concepts, below.iri: below, top: iris.named_concept(top, collection)}
    return Taxonomy(top, concepts)


def _last_name(concept: Concept) -> str | None:
    return next((fold(folder[-1]) for folder in reversed(concept.folders) if folder), None)


def _is_lost(concept: Concept) -> bool:
    return concept.retired and not concept.deleted


def _current(iri: str, concepts: Concepts) -> str:
    return reachable(iri, lambda each: filter(None, [concepts[each].replaced_by]))[-1]


def _above(iri: str, concepts: Concepts) -> list[str]:
    """The concept itself, then its ancestors."""
    return reachable(iri, lambda each: concepts[each].parents)
