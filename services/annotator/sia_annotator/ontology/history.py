"""What a new taxonomy keeps of the one before, so that no stored IRI stops resolving."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from sia_annotator.ontology.edited import with_edits
from sia_annotator.ontology.folders import concept_at, made_for, renamed_to
from sia_shared.domain.taxonomy import Concept, Folder, Taxonomy
from sia_shared.tables.text import as_paths
from sia_shared.words import iris


def carry_over(
    previous: Taxonomy,
    taxonomy: Taxonomy,
    collection: str,
    placed: Mapping[Folder, str | None],
    renamed: Mapping[Folder, Folder],
    corrected: Collection[str],
) -> Taxonomy:
    """Concepts that people have named, edited or corrected to live on. Others stay, retired.

    `placed` has each folder's concept, and `renamed` the folders that have a new name or place.
    """
    absent = [old for old in previous.concepts.values() if old.iri not in taxonomy.concepts]
    heirs = _heirs(absent, previous, placed, renamed)
    successors = {
        old.iri: heirs.get(old.iri) or _successor(old, previous, taxonomy)
        for old in absent
        if "gone" not in old.edited
    }
    staying = {
        old.iri
        for old in absent
        if not (old.retired or old.iri in heirs or old.iri.startswith(iris.COLLECTIONS))
        if old.by_hand or (not successors[old.iri] and _is_relied_on(old, corrected))
    }
    concepts = dict(taxonomy.concepts)
    for old in previous.concepts.values():
        if old.iri in staying or (old.by_hand and old.iri in taxonomy.concepts):
            concepts[old.iri] = _kept(old, previous, taxonomy, staying, successors)
        elif old.iri not in concepts:
            concepts[old.iri] = replace(
                old,
                retired=True,
                replaced_by=successors.get(old.iri) or old.replaced_by,
                parents=old.parents or (taxonomy.root,),
                folders=(),
                by_hand=False,
                edited=("gone",) if "gone" in old.edited else (),
            )
    heirs |= {iri: new for iri, new in successors.items() if new and iri not in staying}
    carried = Taxonomy(taxonomy.root, concepts)
    return with_edits(_as_moved(previous, renamed), carried, heirs, collection)


def _is_relied_on(old: Concept, corrected: Collection[str]) -> bool:
    return bool(old.edited or (old.folders and old.iri in corrected))


def _heirs(
    absent: list[Concept],
    previous: Taxonomy,
    placed: Mapping[Folder, str | None],
    renamed: Mapping[Folder, Folder],
) -> dict[str, str]:
    """The one concept that the folders of each absent one now mean, where there is one."""
    folders = {old.iri: list(old.folders) for old in absent}
    for folder in {*renamed, *placed}:
        folders.get(made_for(folder, previous) or "", []).append(folder)
    meanings = {
        iri: {found for each in own if (found := placed.get(renamed_to(each, renamed)))}
        for iri, own in folders.items()
    }
    return {iri: found.pop() for iri, found in meanings.items() if len(found) == 1}


def _as_moved(previous: Taxonomy, renamed: Mapping[Folder, Folder]) -> Taxonomy:
    """Without a person's choice of parent for each concept whose folder they have moved since."""
    concepts = dict(previous.concepts)
    for was, now in renamed.items():
        if now[:-1] != renamed_to(was[:-1], renamed) and (iri := concept_at(was, previous)):
            marks = tuple(each for each in concepts[iri].edited if each != "parent")
            concepts[iri] = replace(concepts[iri], edited=marks)
    return replace(previous, concepts=concepts)


def _is_live(iri: str, taxonomy: Taxonomy) -> bool:
    return iri in taxonomy.concepts and not taxonomy.concepts[iri].retired


def _successor(old: Concept, previous: Taxonomy, taxonomy: Taxonomy) -> str | None:
    """The one concept that this one's name now means."""
    if old.iri.startswith(iris.COLLECTIONS):
        return taxonomy.root
    meanings = []
    for name in (old.name, old.label):
        # What had the name all along is another thing: Fruit/Orange beside Juice/Orange.
        meanings.append(set(taxonomy.named(name)).difference(previous.named(name)))
    # A whole path was once taken for a name.
    meanings.append({iris.mint(*as_paths([old.name])[0])} if " > " in old.name else set())
    for found in meanings:
        if len(live := [iri for iri in found if _is_live(iri, taxonomy)]) == 1:
            return live[0]
    return None


def _kept(
    old: Concept,
    previous: Taxonomy,
    taxonomy: Taxonomy,
    staying: Collection[str],
    successors: Mapping[str, str | None],
) -> Concept:
    """A concept that lives on stays where it was, unless the new hierarchy places it."""
    new = taxonomy.concepts.get(old.iri)
    if new and (new.parents != (taxonomy.root,) or old.iri in taxonomy.children):
        return replace(new, by_hand=True)
    heirs = (
        iri if iri in staying or _is_live(iri, taxonomy) else successors.get(iri)
        for iri in previous.ancestors(old.iri)[1:]
    )
    parent = next((iri for iri in heirs if iri and iri != old.iri), taxonomy.root)
    return replace(new or replace(old, folders=(), edited=()), parents=(parent,), by_hand=True)
