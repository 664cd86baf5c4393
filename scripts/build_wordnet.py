"""Makes SIA's WordNet file from Debian's wordnet-base: python -m scripts.build_wordnet"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sia_shared.domain.taxonomy import fold
from sia_shared.words.wordnet import ARCHIVE

SOURCE = Path("/usr/share/wordnet")
PARTS = {"n": "noun", "v": "verb"}
POINTERS = {"@": "parents", "@i": "parents", ">": "causes", "*": "entails"}


@dataclass(frozen=True)
class Entry:
    words: list[str]
    links: dict[str, list[str]]
    gloss: str


def lines(name: str) -> Iterator[str]:
    """A database file less its licence, whose lines are indented."""
    return (line for line in (SOURCE / name).read_text().splitlines() if line[0] != " ")


def read_synsets() -> dict[str, Entry]:
    entries = {}
    for part, name in PARTS.items():
        for line in lines(f"data.{name}"):
            head, _, gloss = line.partition(" | ")
            offset, _, _, count, *rest = head.split()
            words, (pointers, *rest) = rest[: 2 * int(count, 16) : 2], rest[2 * int(count, 16) :]
            links = defaultdict(list)
            for at in range(0, 4 * int(pointers), 4):
                symbol, target, target_part = rest[at : at + 3]
                if symbol in POINTERS:
                    links[POINTERS[symbol]].append(target_part + target)
            definition = re.split(r'[;:] "', gloss)[0].strip()
            entries[part + offset] = Entry([w.replace("_", " ") for w in words], links, definition)
    return entries


def synset_rows(entries: dict[str, Entry]) -> Iterator[list[str]]:
    @cache
    def lineage(id: str) -> frozenset[str]:
        return frozenset([id]).union(*map(lineage, entries[id].links["parents"]))

    # Verbs need no size, and their hierarchy has a cycle.
    sizes = Counter(above for id in entries if id[0] == "n" for above in lineage(id))
    for id, entry in entries.items():
        links = (" ".join(entry.links[kind]) for kind in ("parents", "causes", "entails"))
        yield [id, "|".join(entry.words), str(sizes[id]), *links, entry.gloss]


def word_rows() -> Iterator[list[str]]:
    """Each word with its senses, commonest first, and its count in WordNet's tagged corpus."""
    uses: Counter[str] = Counter()
    for line in lines("cntlist.rev"):
        word, sense, count = re.findall(r"(.+)%(\d).* (\d+)$", line)[0]
        uses[{"1": "n", "2": "v"}.get(sense, "") + fold(word)] += int(count)
    senses: dict[str, list[str]] = defaultdict(list)
    for part, name in PARTS.items():
        for word, _, count, *rest in map(str.split, lines(f"index.{name}")):
            senses[part + fold(word)] += [part + offset for offset in rest[-int(count) :]]
    for key, ids in senses.items():
        yield [key, str(uses[key]), " ".join(dict.fromkeys(ids))]


def inflection_rows() -> Iterator[list[str]]:
    for part, name in PARTS.items():
        for form, *bases in map(str.split, lines(f"{name}.exc")):
            yield [part + fold(form), *map(fold, bases)]


def table(rows: Iterator[list[str]]) -> str:
    return "".join(sorted("\t".join(row) + "\n" for row in rows))


def main() -> None:
    notice = re.findall(r"^  \d+ (.*?) *$", (SOURCE / "data.verb").read_text(), re.MULTILINE)
    members = {
        "LICENSE": "\n".join(notice) + "\n",
        "synsets": table(synset_rows(read_synsets())),
        "words": table(word_rows()),
        "inflections": table(inflection_rows()),
    }
    with ZipFile(ARCHIVE, "w") as archive:
        for name, text in members.items():
            archive.writestr(ZipInfo(name), text, ZIP_DEFLATED, compresslevel=9)


if __name__ == "__main__":
    main()
