"""What a new taxonomy keeps of the one before, so that no stored IRI stops resolving."""

from msgspec.structs import replace

from sia_shared.domain.taxonomy import Concept, Taxonomy
from sia_shared.tables.text import as_paths
from sia_shared.words import iris


def carry_over(previous: Taxonomy, taxonomy: Taxonomy) -> Taxonomy:
    """Concepts named by hand live on. Others that are gone stay, retired."""
    concepts = dict(taxonomy.concepts)
    for old in previous.concepts.values():
        if old.by_hand:
            concepts[old.iri] = _kept(old, previous, taxonomy)
        elif old.iri not in concepts:
            concepts[old.iri] = replace(
                old,
                retired=True,
                replaced_by=_successor(old, previous, taxonomy) or old.replaced_by,
                parents=old.parents or (taxonomy.root,),
                folders=(),
            )
    return Taxonomy(taxonomy.root, concepts)


def _is_live(iri: str, taxonomy: Taxonomy) -> bool:
    return iri in taxonomy.concepts and not taxonomy.concepts[iri].retired


def _successor(old: Concept, previous: Taxonomy, taxonomy: Taxonomy) -> str | None:
    """The one concept that this one's folders, or else its name, now mean."""
    if old.iri.startswith(iris.COLLECTIONS):
        return taxonomy.root
    meanings = [set(filter(None, map(taxonomy.concept_of, old.folders)))]
    for name in (old.name, old.label):
        # What had the name all along is another thing: Fruit/Orange beside Juice/Orange.
        meanings.append(set(taxonomy.named(name)).difference(previous.named(name)))
    # A whole path was once taken for a name.
    meanings.append({iris.mint(*as_paths([old.name])[0])} if " > " in old.name else set())
    for found in meanings:
        if len(live := [iri for iri in found if _is_live(iri, taxonomy)]) == 1:
            return live[0]
    return None


def _kept(old: Concept, previous: Taxonomy, taxonomy: Taxonomy) -> Concept:
    """A concept named by hand stays where it was put, unless the new hierarchy places it."""
    new = taxonomy.concepts.get(old.iri)
    if new and (new.parents != (taxonomy.root,) or old.iri in taxonomy.children):
        return replace(new, by_hand=True)
    heirs = (
        iri
        if previous.concepts[iri].by_hand or _is_live(iri, taxonomy)
        else _successor(previous.concepts[iri], previous, taxonomy)
        for iri in previous.ancestors(old.iri)[1:]
    )
    parent = next((iri for iri in heirs if iri and iri != old.iri), taxonomy.root)
    return replace(new or replace(old, folders=()), parents=(parent,), by_hand=True)
