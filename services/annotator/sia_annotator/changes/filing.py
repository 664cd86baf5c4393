"""Says which of a collection's folders each listed folder means, so that no concept is doubled."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from shlex import quote

from sia_annotator.changes.sources import Place, composed, starts
from sia_annotator.ontology.folders import concept_at, overridden, with_parents
from sia_shared.domain.taxonomy import Folder, Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.words import iris

NEARLY_ALL = 0.9
"""A new folder that repeats this share of the collection's folders only holds more examples."""


class Filing:
    """The meanings of a listing's folders.

    A folder means what it did when it was last learned. One that is new joins the concept of its
    name, unless it is that concept's folder in a new place.
    """

    def __init__(self, taxonomy: Taxonomy, kept: Collection[str], has_vocabulary: bool) -> None:
        """`kept` has the folded names of top folders that stand for themselves: the facets'."""
        self._taxonomy, self._kept, self._has_vocabulary = taxonomy, kept, has_vocabulary
        own = [composed(folder) for each in taxonomy.concepts.values() for folder in each.folders]
        self._leaves = {iris.mint(*folder) for folder in own}
        self._known = {iris.mint(*folder): folder for folder in with_parents(own)}
        self._homes = defaultdict(list)
        for folder in self._known.values():
            self._homes[concept_at(folder, taxonomy)].append(folder)
        self._meanings: dict[Folder, Folder] = {}
        self.joined: dict[Folder, Folder] = {}
        """The new folders that join a known one."""
        self.adopted: dict[Folder, str] = {}
        """The new folders that join a concept which a person named, and which has no folder."""

    def of(self, folder: Folder) -> Folder:
        depth = next((n for n in range(len(folder), 0, -1) if folder[:n] in self._meanings), 0)
        return self._meanings.get(folder[:depth], ()) + folder[depth:] or folder

    def take(self, meanings: Mapping[Folder, Folder]) -> None:
        self._meanings |= {label: meant for label, meant in meanings.items() if label != meant}

    def remember(self, pairs: Sequence[tuple[Place, Folder]], root: str) -> None:
        """Take up where examples lie and what that means. `root` is the listed folder's name."""
        for place, meant in dict.fromkeys((place.folder, meant) for place, meant in pairs):
            self._meanings.setdefault(place, meant)
            while place and meant and place[-1] == meant[-1]:
                place, meant = place[:-1], meant[:-1]
                if not meant or meant[-1] == (root, *place)[-1]:
                    self._meanings.setdefault(place, meant)

    def forget_wrapper(self, wrapper: Folder, listed: Collection[Folder]) -> None:
        """Let the folder that was learned alone be a concept, if it now has new ones beside it."""
        if any(not starts(each, wrapper) and not self._repeated(each, 0) for each in listed):
            self._meanings = {k: v for k, v in self._meanings.items() if not starts(k, wrapper)}

    def take_answers(self, overrides: Mapping[str, str], listed: Iterable[Folder]) -> set[str]:
        """Apply the overrides that give a folder the path of another, and return their keys."""
        folders, used = {iris.mint(*each): each for each in with_parents(listed)}, set()
        for key, meaning in overrides.items():
            folder, path = folders.get(iris.mint(*key.split("/"))), meaning.split("/")
            if folder and len(path) > 1 and (meant := self._known.get(iris.mint(*path))):
                self._meanings[folder] = self.joined[folder] = meant
                used.add(key)
        return used

    def join(
        self, listed: Collection[Folder], came: Iterable[Folder], overrides: Mapping[str, str]
    ) -> None:
        """Find what the new folders join. The listing's photos `came` from these known folders."""
        every = with_parents(listed)
        vacated = set(with_parents(came)) - set(with_parents(map(self.of, listed)))
        stated, inside = overridden(every, overrides), defaultdict(list)
        for folder in listed:
            for depth in range(1, len(folder) + 1):
                inside[folder[:depth]].append(folder)
        for folder in every:
            meant = self.of(folder)
            is_new = folder not in self._meanings and iris.mint(*meant) not in self._known
            is_outermost = len(meant) == 1 or iris.mint(*meant[:-1]) in self._known
            is_outermost = is_outermost or meant[:-1] in self.adopted
            is_settled = folder in stated or (len(meant) == 1 and fold(meant[0]) in self._kept)
            if is_new and is_outermost and not is_settled:
                self._join_namesake(folder, inside[folder], vacated)
                is_joined = folder in self._meanings or meant in self.adopted
                if len(meant) == 1 and not (is_joined or self._has_vocabulary):
                    self._unwrap(folder, inside, vacated)

    def _join_namesake(self, folder: Folder, inside: list[Folder], vacated: set[Folder]) -> None:
        """`Orange` joins `Fruit/Orange`."""
        taxonomy, meant = self._taxonomy, self.of(folder)
        roots = {fold(facet.name): facet.root for facet in taxonomy.facets}
        above = self.adopted.get(meant[:-1]) or concept_at(meant[:-1], taxonomy)
        above = above or roots.get(fold(meant[0]), taxonomy.root)
        found = [
            iri
            for iri in taxonomy.named(meant[-1])
            if fold(meant[-1])
            in map(fold, (taxonomy.concepts[iri].name, taxonomy.concepts[iri].label))
            and not taxonomy.concepts[iri].retired
            and above in taxonomy.ancestors(iri)[1 if len(meant) > 1 else 0 :]
        ]
        if any(each in vacated for iri in found for each in self._homes[iri]):
            return
        homes = [self._homes[iri][0] for iri in found if self._homes[iri]]
        if len(homes) < len(found):
            concept = taxonomy.concepts[found[0]]
            if len(found) == 1 and (concept.by_hand or concept.edited):
                self.adopted[meant] = concept.iri
            return
        below = [each[len(folder) :] for each in inside if each != folder]
        homes = [h for h in homes if any(iris.mint(*h, *b) in self._known for b in below)] or homes
        if len(homes) > 1:
            path, paths = "/".join(folder), ["/".join(each) for each in homes]
            raise BadInput(
                f"the folder {path} could be {' or '.join(paths)}. Say which, as in"
                f" --override {quote(f'{path}={paths[0]}')}, or make it a concept of its own with"
                f" --override {quote(f'{path}=none')}"
            )
        if homes:
            self._meanings[folder] = self.joined[folder] = homes[0]

    def _unwrap(
        self, folder: Folder, inside: Mapping[Folder, list[Folder]], vacated: set[Folder]
    ) -> None:
        """`more/Lime` joins `Lime` if `more` repeats the collection, as `Juice/Lime` would not."""
        repeats = {each: self._repeated(each, len(folder) - 1) for each in inside[folder]}
        found = {
            each: known
            for each, known in repeats.items()
            if known and known not in vacated and folder[:-1] + known not in inside
        }
        if not found:
            return
        wrappers = {each[: -len(known)] for each, known in found.items()}
        if len(set(found.values())) < max(2, NEARLY_ALL * len(self._leaves)):
            each, known = next(iter(found.items()))
            raise BadInput(
                f"{'/'.join(each)} may hold more examples of {'/'.join(known)}, or be another"
                f" concept. If it holds more, learn the folder {'/'.join(each[: -len(known)])}"
                f" itself. If not, say --override {quote('/'.join(folder) + '=none')}"
            )
        self._meanings |= dict.fromkeys(wrappers, ())
        self.joined |= dict.fromkeys(wrappers, ())

    def _repeated(self, folder: Folder, depth: int) -> Folder | None:
        """The longest known folder that this one ends in, leaving out more than `depth` steps."""
        for tail in (folder[start:] for start in range(depth + 1, len(folder))):
            if iris.mint(*tail) in self._leaves and iris.mint(*tail) in self._taxonomy.concepts:
                return self._known[iris.mint(*tail)]
        return None
