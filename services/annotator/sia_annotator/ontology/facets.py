"""Shares out a collection's folders and vocabulary among the facets that it is asked to have.

A column of labels arrives as a top folder. A facet is matched only to its own part of the
vocabulary, so the colour Orange is never the fruit.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from shlex import quote

from sia_annotator.ontology.folders import NO_MATCH, match_vocabulary, match_wordnet
from sia_shared.domain.asking import Asked
from sia_shared.domain.taxonomy import COLLECTIONS, ONLY_FACET, Facet, Folder, Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.tables.text import as_paths
from sia_shared.words.senses import Sense

Names = Mapping[Folder, str]


class Shares:
    """What each facet has, by its folded name.

    `tops` are the facets' top folders, and `branches` their concepts in the vocabulary. The `heir`
    is the one facet that takes all that no other has, as a column `article` takes a shop's
    taxonomy. Its top folder makes no concept, so its labels mean what plain folders would.
    """

    def __init__(
        self,
        asked: Mapping[str, Asked],
        folders: list[Folder],
        stated: Names,
        vocabulary: Taxonomy | None,
        previous: Taxonomy | None,
    ) -> None:
        """`folders` include their parents. `stated` has the meanings that overrides give them."""
        self.asked, self.vocabulary = asked, vocabulary
        self._stated, self._previous = stated, previous
        self.tops: dict[str, Folder] = {
            fold(f[0]): f for f in folders if len(f) == 1 and fold(f[0]) in asked
        }
        self._refuse_dropping(folders)
        self.names = {
            folder: stated.get(folder, folder[-1])
            for folder in folders
            if stated.get(folder) != NO_MATCH and (len(folder) > 1 or not self.owner(folder))
        }
        """What each folder is to be matched by."""
        self.branches = {key: iri for key in asked if (iri := self._branch(key))}
        self.heir = self._heir()
        self.hollow = {f for f in folders if len(f) == 1 and fold(f[0]) == self.heir}

    def owner(self, folder: Folder) -> str | None:
        """The facet whose top folder holds this one."""
        return key if folder and (key := fold(folder[0])) in self.tops else None

    def is_apart(self, folder: Folder) -> bool:
        """Whether the folder's facet has no part of the vocabulary."""
        return self.owner(folder) not in (None, self.heir, *self.branches)

    def match(
        self, domain: str, *, wordnet: bool
    ) -> tuple[dict[Folder, list[str]], dict[Folder, Sense]]:
        """What the folders may mean in the vocabulary, and else their senses in WordNet.

        `domain` is a word for what the collection is about.
        """
        found = {
            top: [self.branches[key]] for key, top in self.tops.items() if key in self.branches
        }
        senses: dict[Folder, Sense] = {}
        for key in (None, *self.tops):
            if ground := self._ground(key):
                found |= match_vocabulary(self._names_in(key), ground)
        for keys, word in self._domains(domain):
            names = {f: n for key in keys for f, n in self._names_in(key).items()}
            taken = {sense.id for sense in senses.values()}
            chosen = match_wordnet(
                {folder: name for folder, name in names.items() if not found.get(folder)},
                stated=self._stated,
                by_words=wordnet,
                context=[word],
                previous=self._previous,
            )
            senses |= {folder: sense for folder, sense in chosen.items() if sense.id not in taken}
        return found, senses

    def _refuse_dropping(self, folders: list[Folder]) -> None:
        """The examples of a facet that is no longer asked would be taken for another's."""
        held = {fold(folder[0]) for folder in folders if not self.owner(folder)}
        for facet in self._previous.declared if self._previous and self.asked else ():
            if fold(facet.name) in held:
                raise BadInput(
                    f"the facet {facet.name!r} still has examples. Keep it, or first remove them"
                    f" with `sia forget` and --concept {quote(facet.name)}"
                )

    def _domains(self, domain: str) -> Iterator[tuple[tuple[str | None, ...], str]]:
        """The facets whose names are looked up together, with a word that hints at their kind."""
        yield (None, self.heir), domain
        yield from (((key,), top[0]) for key, top in self.tops.items() if key != self.heir)

    def _names_in(self, key: str | None) -> Names:
        return {folder: name for folder, name in self.names.items() if self.owner(folder) == key}

    def _ground(self, key: str | None) -> Taxonomy | None:
        """The part of the vocabulary that a facet's folders may mean."""
        if key is None or not self.vocabulary:
            return self.vocabulary
        if key in self.branches:
            facet = Facet(key, self.branches[key])
            return Taxonomy(self.vocabulary.root, self.vocabulary.concepts, (facet,)).within(facet)
        return self._rest if key == self.heir else None

    def _meaning(self, key: str) -> str | None:
        """What an override says of the facet's top folder."""
        return self._stated.get(self.tops[key]) if key in self.tops else None

    def _branch(self, key: str) -> str | None:
        name, meaning = self.asked[key].name, self._meaning(key)
        if meaning in (NO_MATCH, ONLY_FACET) or key == ONLY_FACET:
            return None
        # A heading is singular where a vocabulary's group is often plural.
        spellings = [meaning] if meaning else [name, f"{name}s", f"{name}es", f"{name[:-1]}ies"]
        named = (branch_named(each, self.vocabulary) for each in spellings if self.vocabulary)
        found = next(filter(None, named), None)
        if meaning and not found:
            raise BadInput(
                f"the override for {name!r} names no concept with others below it: {meaning!r}"
            )
        return found

    @cached_property
    def _rest(self) -> Taxonomy | None:
        """The vocabulary without the facets' branches."""
        if not (known := self.vocabulary) or known.root in self.branches.values():
            return None
        rest = Facet(ONLY_FACET, known.root)
        claimed = [Facet(key, iri) for key, iri in self.branches.items()]
        # Under a root of no facet, so that `within` cuts the others out.
        return Taxonomy("", known.concepts, (*claimed, rest)).within(rest)

    def _heir(self) -> str | None:
        free = [key for key in self.asked if key not in self.branches and not self._meaning(key)]
        before = {fold(f.name): f for f in self._previous.declared} if self._previous else {}
        heirs = [key for key in self.asked if ONLY_FACET in (key, self._meaning(key))]
        heirs = heirs or [k for k in free if k in before and before[k].root.startswith(COLLECTIONS)]
        heirs = heirs or [key for key in free if self._is_familiar(key, is_new=key not in before)]
        if len(heirs) > 1:
            first, second = (self.asked[key].name for key in heirs[:2])
            option = f"--override {quote(second)}"
            raise BadInput(
                f"{first} and {second} both have labels that the collection knows, and a concept"
                " belongs to one facet. Give one of them its branch of the vocabulary, or concepts"
                f" of its own: {option}=CONCEPT or {option}=none"
            )
        return next(iter(heirs), None)

    def _is_familiar(self, key: str, *, is_new: bool) -> bool:
        """Whether most of a facet's labels are in the vocabulary, or were taught without facets."""
        names = self._names_in(key)
        found = match_vocabulary(names, self._rest) if self._rest else {}
        taught = set(map(fold, self._taught_plainly())) if is_new else set()
        leaves = names.keys() - {folder[:-1] for folder in names}
        return are_mostly_known(leaves, lambda f: bool(found.get(f)) or fold(f[-1]) in taught)

    def _taught_plainly(self) -> Iterator[str]:
        """The names of the folders outside every facet, now and at the last build."""
        yield from (folder[-1] for folder in self._names_in(None))
        if not (previous := self._previous):
            return
        own = (facet for facet in previous.declared if not facet.root.startswith(COLLECTIONS))
        tops = {*self.tops, *(fold(facet.name) for facet in own)}
        for concept in previous.concepts.values():
            yield from (each[-1] for each in concept.folders if each and fold(each[0]) not in tops)


def are_mostly_known(labels: Collection[Folder], is_known: Callable[[Folder], bool]) -> bool:
    """Whether more than half the names are known, and more than one, which may be chance."""
    known = {fold(label[-1]) for label in labels if is_known(label)}
    return len(known) > max(1, len({fold(label[-1]) for label in labels}) / 2)


def branch_named(name: str, taxonomy: Taxonomy) -> str | None:
    """The concept with others below it that a name, an IRI or a path `A > B` means.

    Of namesakes, the one nearest the top is meant.
    """
    steps = as_paths([name])[0] or (name,)
    paths = {
        iri: taxonomy.resolve(iri).path
        for iri in taxonomy.named(steps[-1])
        if has_children(iri, taxonomy) and not iri.startswith(COLLECTIONS)
    }
    above = set(map(fold, steps[:-1]))
    paths = {iri: path for iri, path in paths.items() if above <= set(map(fold, path[:-1]))}
    found = [iri for iri, path in paths.items() if len(path) == min(map(len, paths.values()))]
    if len(found) > 1:
        choices = " or ".join(quote(" > ".join(paths[iri][-2:])) for iri in found[:5])
        raise BadInput(f"the facet {name!r} could be several concepts; say --facet {choices}")
    return next(iter(found), None)


def has_children(iri: str, taxonomy: Taxonomy) -> bool:
    """Whether the concept is in use, and has one below it that is."""
    children = [] if taxonomy.concepts[iri].retired else taxonomy.children.get(iri, [])
    return any(not taxonomy.concepts[child].retired for child in children)
