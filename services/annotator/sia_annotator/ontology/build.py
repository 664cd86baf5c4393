"""Ontology construction (thesis 3.1): a collection's taxonomy from its vocabulary and folders."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace as amend

from msgspec.structs import replace

from sia_annotator.ontology.branches import Branches, home_for
from sia_annotator.ontology.edited import with_made_up_root
from sia_annotator.ontology.facets import Shares
from sia_annotator.ontology.folders import overridden, with_parents
from sia_annotator.ontology.hierarchy import assemble
from sia_annotator.ontology.history import carry_over
from sia_annotator.ontology.placement import Placement
from sia_annotator.ontology.report import report
from sia_annotator.vocabulary import read_vocabulary
from sia_shared.domain.asking import asked
from sia_shared.domain.taxonomy import Folder, Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.wire.semantics import VocabularyReport
from sia_shared.words import iris


def build(
    *,
    collection: str,
    vocabulary: bytes | None,
    folders: Iterable[Folder],
    language: str = "en",
    wordnet: bool = False,
    overrides: Mapping[str, str],
    previous: Taxonomy | None,
    columns: Mapping[str, str] | None = None,
    stored: bool = False,
    facets: Sequence[str] = (),
    several: bool = False,
    corrected: Collection[str] = (),
    strict: bool = True,
    renamed: Mapping[Folder, Folder] = {},
) -> tuple[Taxonomy, VocabularyReport]:
    """`folders` are all that hold examples, the most recently learned last.

    `overrides` maps a folder's name or path to a WordNet id or word, a concept, or "none".
    `columns` and `stored` are as for `read_vocabulary`. `facets` and `several` are the collection's
    settings, and `corrected` and `strict` are as for `Branches`. `renamed` has the folders that
    have a new name or place since `previous`.
    """
    folders = list(folders)
    every = with_parents(folders)
    stated = overridden(every, overrides)

    known = None
    notes: list[str] = []
    if vocabulary is not None:
        concepts, notes = read_vocabulary(vocabulary, language, columns, stored=stored)
        known = assemble(concepts, collection)
    shares = Shares(asked(facets), every, stated, known, previous)
    names, domain = shares.names, known.concepts[known.root].label if known else collection
    found, senses = shares.match(domain, wordnet=wordnet)
    for folder in stated.keys() & names.keys():
        if not found.get(folder) and folder not in senses:
            _check_override(folder, names[folder], known, previous)

    placement = Placement(known, names, found, senses, shares.hollow)
    homes = {folder: placement.place(folder) for folder in folders}
    strays = placement.strays
    if known:
        # What a vocabulary does not mention stands beside its top, unless a person put it below.
        before = previous.concepts if previous else {}
        strays = {iri for iri in strays if iri in before and before[iri].by_hand}
    taxonomy = assemble(placement.concepts, collection, strays)
    taxonomy = _with_folders(taxonomy, {f: homes[f] for f in folders if not placement.waits(f)})
    if previous:
        # What outlives its place goes to the root, which must not put it into another facet.
        if previous.declared and taxonomy.root in map(placement.placed.get, shares.tops.values()):
            taxonomy = with_made_up_root(taxonomy, collection)
        taxonomy = carry_over(previous, taxonomy, collection, placement.placed, renamed, corrected)
    remarks: list[str] = []
    if facets or several:
        branches = Branches(taxonomy, shares, placement.placed, previous, corrected)
        taxonomy = branches.declared(collection, several=several, strict=strict)
        remarks = branches.notes
    # A facet that has concepts of its own is not expected in the vocabulary.
    expected = {f: name for f, name in names.items() if wordnet or not shares.is_apart(f)}
    told = report(taxonomy, placement, expected, previous, notes, wordnet=wordnet)
    return taxonomy, amend(told, facets=tuple(remarks))


def with_concept(taxonomy: Taxonomy, name: str, parent: str | None) -> tuple[Taxonomy, str]:
    """Adds a concept below `parent` (an IRI or a name), unless one so named is there already."""
    if not (name := name.strip()):
        raise BadInput("a concept needs a name")
    above = taxonomy.current(taxonomy.find(parent)) if parent else home_for(name, taxonomy)
    if taxonomy.concepts[above].retired:
        raise BadInput(f"{taxonomy.concepts[above].label!r} is retired, so nothing can go under it")
    live = {iri for iri, concept in taxonomy.concepts.items() if not concept.retired}
    namesakes = [
        iri for iri in taxonomy.named(name) if iri in live and not _was(iri, name, taxonomy)
    ]
    if there := [iri for iri in namesakes if above in taxonomy.ancestors(iri)[1:]]:
        return taxonomy, there[0] if len(there) == 1 else taxonomy.find(name)
    iri = iris.mint(name)
    # The IRI that a folder of this name would get there, so that the two are one concept.
    if above != taxonomy.root and above.startswith(iris.CONCEPTS):
        iri = f"{above}/{iris.slug(name)}"
    while iri in live or (iri in taxonomy.concepts and taxonomy.concepts[iri].replaced_by):
        iri += "_"
    concept = replace(iris.named_concept(iri, name), parents=(above,), by_hand=True)
    return replace(taxonomy, concepts={**taxonomy.concepts, iri: concept}), iri


def _was(iri: str, name: str, taxonomy: Taxonomy) -> bool:
    """Whether a person has given the concept another name than this."""
    concept = taxonomy.concepts[iri]
    return "name" in concept.edited and fold(concept.name) != fold(name)


def _check_override(
    folder: Folder, meaning: str, known: Taxonomy | None, previous: Taxonomy | None
) -> None:
    """An override may outlive its concept, or bring an IRI where there is no vocabulary."""
    if not (previous and previous.named(meaning)) and (known or not iris.is_iri(meaning)):
        path = "/".join(folder)
        raise BadInput(f"the override for {path!r} names no concept or WordNet noun: {meaning!r}")


def _with_folders(taxonomy: Taxonomy, homes: Mapping[Folder, str | None]) -> Taxonomy:
    """Records each folder in its concept, which takes the name of the last."""
    held: dict[str, list[Folder]] = {}
    for folder, iri in homes.items():
        held.setdefault(iri or taxonomy.root, []).append(folder)
    concepts = dict(taxonomy.concepts)
    for iri, folders in held.items():
        names = [folder[-1] for folder in folders if folder and not iris.is_iri(folder[-1])]
        name = names[-1] if names else concepts[iri].name
        concepts[iri] = replace(concepts[iri], name=name, folders=tuple(folders))
    return Taxonomy(taxonomy.root, concepts)
