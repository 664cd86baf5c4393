"""Which WordNet sense each folder's name has, judged by the company it keeps."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from sia_shared.domain.taxonomy import Folder, fold
from sia_shared.words import iris, wordnet

SPELLING_CUTOFF = 0.85
GUESS_WEIGHT = 0.5
SHORTEST_GUESS = 4
BROAD = 2_000


@dataclass(frozen=True)
class Sense:
    id: str
    guess: bool = False


@dataclass(frozen=True)
class Readings:
    """What a name may mean: the senses of that very word, and those of words like it."""

    exact: tuple[str, ...]
    near: tuple[str, ...] = ()

    def weights(self) -> dict[str, float]:
        """How strongly the name speaks for each kind. Rarer senses count less, and broad kinds
        only by the first."""
        senses = [(id, 1 / math.sqrt(rank)) for rank, id in enumerate(self.exact, 1)]
        senses += [(id, GUESS_WEIGHT) for id in self.near]
        senses.sort(key=lambda sense: sense[1])
        kinds = ((kind, weight) for id, weight in senses for kind in wordnet.ancestors(id))
        return {kind: weight for kind, weight in kinds if weight == 1 or not _is_broad(kind)}

    def under(self, kind: str | None) -> "Readings":
        def within(ids: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(id for id in ids if kind is None or kind in wordnet.ancestors(id))

        return Readings(within(self.exact), within(self.near))


def readings(name: str) -> Readings:
    exact, key = tuple(sorted(wordnet.senses(name), key=_is_proper)), fold(name)
    # A proper name is often short for a kind (Labrador, Persian). A common noun is not (milk).
    if (
        (exact and not any(map(_is_proper, exact)))
        or len(key) < SHORTEST_GUESS
        or re.search(r"\d", key)
    ):
        return Readings(exact)
    longer = [*(id for word in wordnet.starting(name) for id in word.senses), *wordnet.ending(name)]
    near = [id for id in longer if _has_part(id, key)]
    if not exact:
        words = {word.key: word.senses for word in wordnet.starting(key[:2])}
        spellings = get_close_matches(key, words, cutoff=SPELLING_CUTOFF)
        near = [id for spelling in spellings for id in words[spelling]] + near
    return Readings(exact, tuple(id for id in dict.fromkeys(near) if id not in exact))


def _is_broad(kind: str) -> bool:
    """Whether it is large enough to hold some rare sense of most words: a bird is an artifact."""
    return wordnet.synset(kind).size > BROAD


def _is_proper(id: str) -> bool:
    return wordnet.synset(id).label[0].isupper()


def _has_part(id: str, key: str) -> bool:
    """Whether a word of this sense starts or ends with these whole words: Labrador retriever."""
    return any(
        key in (fold(word[: gap.start()]), fold(word[gap.end() :]))
        for word in wordnet.synset(id).words
        for gap in re.finditer(" ", word)
    )


def infer_domain(names: Iterable[Readings]) -> str | None:
    """The narrow kind that most names can be read as, or None if no two have one in common."""
    known = [weights for name in names if (weights := name.weights())]
    covered = Counter(kind for weights in known for kind in weights)
    support: dict[str, float] = defaultdict(float)
    for weights in known:
        for kind, weight in weights.items():
            support[kind] += weight / len(known)

    def score(kind: str) -> float:
        narrowness = math.log(wordnet.NOUNS / wordnet.synset(kind).size)
        return (covered[kind] - 1) * narrowness * support[kind] ** 2

    return max((kind for kind, count in covered.items() if count > 1), key=score, default=None)


def choose(
    names: Mapping[Folder, Readings],
    settled: Mapping[Folder, Sense],
    domain: str | None,
    earlier: Mapping[Folder, str],
) -> dict[Folder, Sense]:
    """A sense for each name that has one below its parent folder's, or else in the domain.

    A name keeps its `earlier` sense, so that new folders change no IRI. No two names get the
    same sense, since that would pool their examples unasked.
    """
    chosen = dict(settled)
    kept = {f: id for f, id in earlier.items() if id in names[f].exact + names[f].near}
    owners = {id: iris.mint(*folder) for folder, id in kept.items()}
    owners |= {sense.id: iris.mint(*folder) for folder, sense in settled.items()}
    inside: dict[Folder, Counter[str]] = defaultdict(Counter)
    for folder, name in names.items():
        inside[folder[:-1]].update(name.weights().keys())
    # Outer folders choose first, and among equals those that need not guess.
    for folder in sorted(names, key=lambda f: (len(f), not names[f].under(domain).exact, f)):
        outer = (chosen[folder[:n]].id for n in range(len(folder))[::-1] if folder[:n] in chosen)
        kind, owner = next(outer, domain), iris.mint(*folder)
        # The folders inside it say more about a name than its neighbours do.
        if any(inside[folder][id] > 1 for id in names[folder].exact):
            kind = None
        fitting = names[folder].under(kind)
        free = [id for id in fitting.exact or fitting.near if owners.get(id, owner) == owner]
        if id := kept.get(folder) or max(free, key=inside[folder].__getitem__, default=None):
            chosen[folder], owners[id] = Sense(id, _is_guess(id, names[folder], kind)), owner
    return chosen


def _is_guess(id: str, name: Readings, kind: str | None) -> bool:
    if name.under(kind).exact != (id,):
        return True
    return id != name.exact[0] and kind is not None and _is_broad(kind)
