"""The relatives that WordNet knows of a collection's concepts. They become its rivals."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice

from sia_shared.domain.taxonomy import Concept, fold, reachable
from sia_shared.words import iris, wordnet
from sia_shared.words.senses import Readings, infer_domain, readings

MOST = 300
CONSULTED = 150
"""Looking a name up takes milliseconds, so a large vocabulary is judged by so many of its names."""
DOMAINS = 3
"""Pets are dogs and cats, and groceries are fruit, vegetables and drinks."""
SMALLEST_DOMAIN = 0.1
"""The share of the names that must be of one kind before it counts as more than coincidence."""
VAGUE = 5000
"""A kind with so many nouns below it, such as "artifact", says little of any."""
ABSTRACTION, PERSON = "n00002137", "n00007846"
"""WordNet has colours, patterns and seasons under the first."""

_readings = lru_cache(4 * CONSULTED)(readings)


def relatives(leaves: Sequence[Concept], others: Collection[Concept]) -> list[str]:
    """WordNet ids, the closest first. `leaves` have nothing below them; `others` is every concept.

    Left out is whatever a photo of one of the leaves could rightly be called: its synonyms, what
    it is a kind of, and its own kinds.
    """
    senses = _senses(_read(leaves))
    above = {kind for id in senses for kind in wordnet.ancestors(id)[1:]}
    taken = {fold(name) for each in others for name in (each.label, *each.synonyms)}
    domains = set(senses.values())

    def is_ours(id: str) -> bool:
        return id in senses or any(fold(word) in taken for word in wordnet.synset(id).words)

    def neighbours(id: str) -> list[str]:
        if not id:
            return list(senses)
        up = () if id in domains else wordnet.synset(id).parents
        down = wordnet.children(id) if id in above or not is_ours(id) else []
        return [*down, *(each for each in up if domains.intersection(wordnet.ancestors(each)))]

    found = (id for id in reachable("", neighbours)[1:] if id not in above and not is_ours(id))
    return list(islice(found, MOST))


def are_qualities(leaves: Sequence[Concept]) -> bool:
    """Whether the names say what a thing is like or whom it is for, rather than what it is."""
    names = _read(leaves)
    kinds = (wordnet.ancestors(domain) for domain in _senses(names).values())
    return sum(ABSTRACTION in each or PERSON in each for each in kinds) > len(names) / 2


def describes(word: str, leaves: Sequence[Concept]) -> bool:
    """Whether a word says what these concepts are: "birds" or "pets" may, but never "test"."""
    meanings = [wordnet.synset(id) for id in wordnet.senses(word)]
    kinds = {id for each in meanings for id in (each.id, *each.parents)}
    kinds = {id for id in kinds if wordnet.synset(id).size < VAGUE}
    names = _read(leaves) if kinds else []
    fitting = sum(not kinds.isdisjoint(_kinds(name)) for name in names)
    return fitting > len(names) / 4


def _read(concepts: Sequence[Concept]) -> list[Readings]:
    """What the names of a sample of the concepts may mean."""
    return [
        Readings((sense,)) if (sense := iris.synset_in(each.iri)) else _readings(each.label)
        for each in concepts[:: len(concepts) // CONSULTED + 1]
    ]


def _kinds(name: Readings) -> set[str]:
    return {kind for id in name.exact + name.near for kind in wordnet.ancestors(id)}


def _senses(names: Sequence[Readings]) -> dict[str, str]:
    """The sense of each name that belongs to a kind with enough of the others, and that kind."""
    unread, senses = names, dict[str, str]()
    for _ in range(DOMAINS):
        domain = infer_domain(unread)
        fitting = [(name, name.under(domain)) for name in unread]
        found = [(each.exact or each.near)[0] for _, each in fitting if each.exact or each.near]
        if domain is None or len(found) < SMALLEST_DOMAIN * len(names):
            break
        senses |= dict.fromkeys(found, domain)
        unread = [name for name, each in fitting if not each.exact and not each.near]
    return senses
