"""Tells the user how their folders were understood, and what a new vocabulary dropped."""

from collections.abc import Collection

from sia_annotator.ontology.placement import Placement
from sia_shared.domain.taxonomy import Folder, Taxonomy
from sia_shared.wire.semantics import (
    Choice,
    FolderProblem,
    RemovedConcept,
    VocabularyReport,
    WordNetMatch,
)
from sia_shared.words import iris, wordnet
from sia_shared.words.senses import Sense, readings

SENSES_OFFERED = 3
ADVISED = 100
"""How many unmatched folders get candidates, each of which costs a scan of the vocabulary."""
SCANNED = 200_000
"""A large vocabulary advises fewer, so that no more concepts than this are scanned in all."""


def report(
    taxonomy: Taxonomy,
    placement: Placement,
    expected: Collection[Folder],
    previous: Taxonomy | None,
    notes: list[str],
    *,
    wordnet: bool,
) -> VocabularyReport:
    """The `expected` folders are reported if they found no concept."""
    known = placement.vocabulary
    advised = min(ADVISED, max(1, SCANNED // len(known.concepts))) if known else ADVISED
    matches, ambiguous = [], []
    unmatched: list[FolderProblem] = []
    for folder, iri in sorted(placement.placed.items()):
        path = "/".join(folder)
        if folder in placement.senses:
            matches.append(_match(folder, placement.senses[folder]))
        elif placement.waits(folder):
            choices = _concepts(placement.found[folder], taxonomy)
            ambiguous.append(FolderProblem(folder=path, candidates=choices))
        elif (known or wordnet) and folder in expected and not placement.found.get(folder):
            choices = _nearest(folder[-1], known) if len(unmatched) < advised else ()
            if iri and not (taxonomy.concepts[iri].by_hand or taxonomy.concepts[iri].retired):
                unmatched.append(FolderProblem(folder=path, candidates=choices))
    live = [iri for iri, concept in taxonomy.concepts.items() if not concept.retired]
    return VocabularyReport(
        concepts=sum(not iri.startswith(iris.COLLECTIONS) for iri in live),
        root=taxonomy.concepts[taxonomy.root].label,
        wordnet=tuple(matches),
        unmatched=tuple(unmatched),
        ambiguous=tuple(ambiguous),
        removed=_removed(previous, taxonomy) if previous else (),
        notes=tuple(notes),
    )


def _match(folder: Folder, sense: Sense) -> WordNetMatch:
    synset = wordnet.synset(sense.id)
    return WordNetMatch(
        folder="/".join(folder),
        id=sense.id,
        label=synset.label,
        definition=synset.gloss,
        guess=sense.guess,
    )


def _nearest(name: str, known: Taxonomy | None) -> tuple[Choice, ...]:
    return _concepts(known.nearest(name), known) if known else _senses(name)


def _concepts(found: list[str], taxonomy: Taxonomy) -> tuple[Choice, ...]:
    concepts = (taxonomy.resolve(iri) for iri in found if not taxonomy.concepts[iri].retired)
    return tuple(Choice(id=each.iri, label=each.label, path=each.path) for each in concepts)


def _senses(name: str) -> tuple[Choice, ...]:
    """The senses that were passed over, each with what it is a kind of."""
    found = readings(name)
    choices = []
    for sense in map(wordnet.synset, (found.exact + found.near)[:SENSES_OFFERED]):
        kind = [wordnet.synset(id).label for id in sense.parents[:1]]
        choices.append(Choice(id=sense.id, label=sense.label, path=(*kind, sense.label)))
    return tuple(choices)


def _removed(previous: Taxonomy, taxonomy: Taxonomy) -> tuple[RemovedConcept, ...]:
    before = (old for old in previous.concepts.values() if not old.retired)
    return tuple(
        RemovedConcept(iri=now.iri, label=now.label, replaced_by=now.replaced_by)
        for now in (taxonomy.concepts[old.iri] for old in before)
        if now.retired and not now.iri.startswith(iris.COLLECTIONS)
    )
