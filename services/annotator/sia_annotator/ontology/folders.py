"""What each folder's name means: a concept of the vocabulary, or a WordNet sense."""

from collections.abc import Collection, Iterable, Mapping

from sia_shared.domain.taxonomy import Folder, Taxonomy, fold, local_name
from sia_shared.words import iris, senses, wordnet
from sia_shared.words.senses import Readings, Sense

NO_MATCH = "none"
"""The override that keeps a folder as a concept of its own."""


def with_parents(folders: Iterable[Folder]) -> list[Folder]:
    """The folders and all that hold them, outermost first."""
    every = {folder[:depth] for folder in folders for depth in range(1, len(folder) + 1)}
    return sorted(every, key=lambda folder: (len(folder), folder))


def renamed_to(folder: Folder, renamed: Mapping[Folder, Folder]) -> Folder:
    """Where a folder is after it, or one that holds it, was renamed or moved."""
    depth = next((n for n in range(len(folder), 0, -1) if folder[:n] in renamed), 0)
    return renamed.get(folder[:depth], ()) + folder[depth:]


def concept_at(folder: Folder, taxonomy: Taxonomy) -> str | None:
    """The concept that a folder stands for, even if it holds only other folders."""
    made = made_for(folder, taxonomy)
    return taxonomy.concept_of(folder) or (made and taxonomy.current(made))


def made_for(folder: Folder, taxonomy: Taxonomy) -> str | None:
    """The concept whose IRI comes from a folder's path, which may lack its facet's top folder."""
    is_in_facet = any(
        fold(facet.name) == fold(top) for facet in taxonomy.declared for top in folder[:1]
    )
    minted = (iris.mint(*path) for path in (folder, folder[1:] * is_in_facet) if path)
    return next((iri for iri in minted if iri in taxonomy.concepts), None)


def overridden(folders: Iterable[Folder], overrides: Mapping[str, str]) -> dict[Folder, str]:
    """What the user says that folders mean. A whole path beats a bare name."""
    meanings = {iris.slug(key): meaning.strip() for key, meaning in overrides.items()}
    return {
        folder: meanings[key]
        for folder in folders
        for key in map(iris.slug, (folder[-1], "/".join(folder)))
        if key in meanings
    }


def match_vocabulary(names: Mapping[Folder, str], vocabulary: Taxonomy) -> dict[Folder, list[str]]:
    """The concepts that each name may mean, narrowed by its parent folders. Outermost first."""
    found: dict[Folder, list[str]] = {}
    misplaced, well_placed = [], set()
    for folder, name in names.items():
        candidates = _named(name, vocabulary)
        outer = [set(found[folder[:n]]) for n in range(len(folder))[::-1] if found.get(folder[:n])]
        for holders in outer:
            fitting = [iri for iri in candidates if holders.intersection(vocabulary.ancestors(iri))]
            if fitting:
                candidates = [iri for iri in fitting if iri not in holders] or fitting
                well_placed.update(candidates)
                break
        else:
            misplaced += [folder] if outer and name == folder[-1] else []
        found[folder] = [
            iri for iri in candidates if _is_called(iri, name, vocabulary)
        ] or candidates
    # Beside Fruit/Orange, Juice/Orange is not the fruit.
    for folder in misplaced:
        found[folder] = [iri for iri in found[folder] if iri not in well_placed]
    return found


def _named(name: str, vocabulary: Taxonomy) -> list[str]:
    spellings = [name]
    if id := iris.synset_in(name):
        spellings = [iris.of_synset(id), name, name[len(id) :], *wordnet.synset(id).words]
    for spelling in filter(None, spellings):
        found = dict.fromkeys(map(vocabulary.current, vocabulary.named(spelling)))
        live = [iri for iri in found if not vocabulary.concepts[iri].retired]
        live = [iri for iri in live if not iri.startswith(iris.COLLECTIONS)] or live
        # An id never means another WordNet sense that shares a word with it.
        if live := [iri for iri in live if not id or iris.synset_in(iri) in (id, None)]:
            return live
    return []


def _is_called(iri: str, name: str, vocabulary: Taxonomy) -> bool:
    """Whether this is the concept's own name and not just a synonym."""
    concept = vocabulary.concepts[iri]
    return iris.slug(name) in map(iris.slug, (concept.name, concept.label, local_name(iri)))


def match_wordnet(
    names: Mapping[Folder, str],
    *,
    stated: Collection[Folder],
    by_words: bool,
    context: Iterable[str],
    previous: Taxonomy | None,
) -> dict[Folder, Sense]:
    """Senses for names that are ids or `stated` by an override and, `by_words`, for all others.

    `context` holds words that hint at the domain.
    """
    settled = {folder: Sense(id) for folder, name in names.items() if (id := iris.synset_in(name))}
    unsettled = [folder for folder in names if folder not in settled]
    given = {f: Readings(wordnet.senses(names[f])) for f in unsettled if f in stated}
    words = {f: senses.readings(names[f]) for f in unsettled if by_words and f not in stated}
    if not given and not words:
        return settled
    evidence = [Readings((sense.id,)) for sense in settled.values()]
    evidence += [Readings(wordnet.senses(word)) for word in context]
    domain = senses.infer_domain([*evidence, *given.values(), *words.values()])
    for folder, word in given.items():
        if fitting := word.under(domain).exact or word.exact:
            settled[folder] = Sense(fitting[0], guess=len(fitting) > 1)
    return senses.choose(words, settled, domain, _earlier(words, previous) if previous else {})


def _earlier(folders: Iterable[Folder], previous: Taxonomy) -> dict[Folder, str]:
    ids = {folder: iris.synset_in(previous.concept_of(folder) or "") for folder in folders}
    return {folder: id for folder, id in ids.items() if id}
