"""Completes a word for a template's field from WordNet (Vompras and Conrad, section 4)."""

import heapq
from itertools import islice

from sia_shared.domain.taxonomy import fold
from sia_shared.errors import BadInput
from sia_shared.wire.semantics import Completion
from sia_shared.words import wordnet
from sia_shared.words.concept_space import FIELDS

PERSON, ANIMAL = "n00007846", "n00015388"
KINDS = {
    "agents": {PERSON, ANIMAL},
    "objects": {"n00003553", "n00020827"},  # whole, matter
    "time": {"n15113229", "n15154774", "n15180528"},  # period, unit of time, point in time
    "place": {"n00027167", "n09287968", "n09225146", "n04341686", "n09334396"},
    # location, geological formation, body of water, structure, land
    "impressions": {"n00026192", "n00024264"},  # feeling, attribute
}


def part_of_speech(field: str) -> wordnet.Part:
    return "v" if field in ("activity", "relations") else "n"


def complete(field: str, prefix: str, limit: int) -> list[Completion]:
    """Words that start so, each in the sense that suits the field.

    Those that suit the field come first: the word itself, then the commonest.
    """
    if field not in FIELDS:
        raise BadInput(f"a template has no field {field!r}; it has {', '.join(FIELDS)}")
    if not (key := fold(prefix)):
        return []
    part = part_of_speech(field)
    words = heapq.nlargest(20 * limit, wordnet.starting(key, part), key=lambda word: word.uses)
    found = [(key, id) for id in wordnet.senses(key, part)[:1] if not words]
    typed = [word for word in islice(wordnet.starting(key, part), 1) if word.key == key]
    for word in dict.fromkeys([*typed, *words]):
        found.append((word.key, max(word.senses, key=lambda id: suits(id, field))))
    found.sort(key=lambda each: not suits(each[1], field))
    return [_completion(*each) for each in found[:limit]]


def suits(id: str, field: str) -> bool:
    """Whether this WordNet sense is the kind of thing that the field holds."""
    return field not in KINDS or not KINDS[field].isdisjoint(wordnet.ancestors(id))


def _completion(key: str, id: str) -> Completion:
    def labels(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(wordnet.synset(each).label for each in ids)

    sense = wordnet.synset(id)
    word = next((word for word in sense.words if fold(word) == key), sense.label)
    return Completion(
        word=word,
        gloss=sense.gloss,
        synonyms=tuple(each for each in sense.words if each != word),
        is_a=labels(sense.parents),
        causes=labels(sense.causes),
        entails=labels(sense.entails),
    )
