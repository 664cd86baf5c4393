"""WordNet 3.0's nouns and verbs, searched in place in three sorted tables."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal
from zipfile import ZipFile

from sia_shared.domain.taxonomy import fold, reachable

ARCHIVE = Path(__file__).with_name("wordnet.zip")
NOUNS = 82_115

Part = Literal["n", "v"]
ENDINGS = {
    "n": [("s", ""), ("es", ""), ("ies", "y"), ("men", "man")],
    "v": [("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
}


@dataclass(frozen=True)
class Synset:
    """One sense. A noun's `id` is ImageNet's; a verb's means nothing outside this file."""

    id: str
    words: tuple[str, ...]
    size: int
    """How many nouns are of this kind, itself included."""
    parents: tuple[str, ...]
    causes: tuple[str, ...]
    entails: tuple[str, ...]
    gloss: str

    @property
    def label(self) -> str:
        return self.words[0]


@dataclass(frozen=True)
class Word:
    """`key` is the folded spelling; `senses` are ids, the commonest first."""

    key: str
    uses: int
    senses: tuple[str, ...]


def exists(id: str) -> bool:
    return any(_rows("synsets", f"{id}\t"))


@lru_cache(20_000)
def synset(id: str) -> Synset:
    _, words, size, *links, gloss = next(_rows("synsets", f"{id}\t"))
    parents, causes, entails = (tuple(ids.split()) for ids in links)
    return Synset(id, tuple(words.split("|")), int(size), parents, causes, entails, gloss)


@lru_cache(20_000)
def ancestors(id: str) -> tuple[str, ...]:
    """The sense itself, then all that it is a kind of, nearest first."""
    return tuple(reachable(id, lambda each: synset(each).parents))


def children(id: str) -> list[str]:
    """The nouns that are directly a kind of this one."""
    return _children().get(id, [])


@lru_cache(20_000)
def senses(word: str, part: Part = "n") -> tuple[str, ...]:
    """The senses of a word, then those of any word that it is an inflection of."""
    key = fold(word)
    forms = [key, *(base for row in _rows("inflections", f"{part}{key}\t") for base in row[1:])]
    forms += [key.removesuffix(old) + new for old, new in ENDINGS[part] if key.endswith(old)]
    rows = (row for form in forms for row in _rows("words", f"{part}{form}\t"))
    return tuple(dict.fromkeys(id for row in rows for id in row[2].split()))


def starting(prefix: str, part: Part = "n") -> Iterator[Word]:
    for key, uses, ids in _rows("words", part + fold(prefix)):
        yield Word(key[1:], int(uses), tuple(ids.split()))


def ending(suffix: str) -> Iterator[str]:
    """The senses of the nouns that end so."""
    table, wanted = _table("words"), f"{fold(suffix)}\t".encode(errors="replace")
    at = -1
    while (at := table.find(wanted, at + 1)) >= 0:
        key, _, ids = _line(table, at).decode().split("\t")
        if key[0] == "n":
            yield from ids.split()


@cache
def _children() -> dict[str, list[str]]:
    below: dict[str, list[str]] = {}
    for line in _table("synsets").decode().splitlines():
        id, _, _, parents, _ = line.split("\t", 4)
        for parent in parents.split():
            below.setdefault(parent, []).append(id)
    return below


def _rows(name: str, prefix: str) -> Iterator[list[str]]:
    """The rows that start with `prefix`, by binary search over the table's bytes."""
    table, wanted = _table(name), prefix.encode(errors="replace")
    at = bisect_left(range(len(table)), wanted, key=lambda each: _line(table, each))
    while table.startswith(wanted, at):
        line = _line(table, at)
        yield line.decode().split("\t")
        at += len(line) + 1


def _line(table: bytes, at: int) -> bytes:
    return table[table.rfind(b"\n", 0, at) + 1 : table.index(b"\n", at)]


@cache
def _table(name: str) -> bytes:
    with ZipFile(ARCHIVE) as archive:
        return archive.read(name)
