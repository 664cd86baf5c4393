"""Gives each folder its concept, making those that the vocabulary lacks."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from sia_shared.domain.taxonomy import Concept, Folder, Taxonomy, local_name
from sia_shared.words import iris, wordnet
from sia_shared.words.senses import Sense


class Placement:
    """The concepts so far. `found` and `senses` are what the folders' `names` were matched to.

    A `hollow` top folder makes no concept: what it holds is placed as if it stood at the top.
    """

    def __init__(
        self,
        vocabulary: Taxonomy | None,
        names: Mapping[Folder, str],
        found: Mapping[Folder, list[str]],
        senses: Mapping[Folder, Sense],
        hollow: Collection[Folder] = (),
    ) -> None:
        self._hollow = hollow
        self.vocabulary, self.names, self.found, self.senses = vocabulary, names, found, senses
        self.concepts = dict(vocabulary.concepts) if vocabulary else {}
        self.placed: dict[Folder, str | None] = {}
        self.strays: set[str] = set()
        """Concepts of folders that nothing holds. None of them can be the others' root."""

    def waits(self, folder: Folder) -> bool:
        """Whether the folder could mean several concepts."""
        return len(self.found.get(folder, ())) > 1

    def place(self, folder: Folder) -> str | None:
        """The folder's concept; None for the top folder and for one that waits."""
        if folder not in self.placed:
            is_top = not folder or folder in self._hollow
            self.placed[folder] = None if is_top else self._concept_for(folder)
        return self.placed[folder]

    def _concept_for(self, folder: Folder) -> str | None:
        if found := self.found.get(folder):
            return None if self.waits(folder) else found[0]
        outer = (self.place(folder[:depth]) for depth in range(len(folder))[::-1])
        parent = next(filter(None, outer), None)
        if folder in self.senses:
            return self._add_sense(self.senses[folder].id, parent)
        name = self.names.get(folder, "")
        if iris.is_iri(name):
            concept = iris.named_concept(name, local_name(name))
        else:
            steps = folder[1:] if folder[:1] in self._hollow else folder
            concept = iris.named_concept(iris.mint(*steps), folder[-1])
        return self._add(concept, parent)

    def _add_sense(self, id: str, parent: str | None) -> str:
        """WordNet's ancestry is used unless the folders or the vocabulary have their own.

        A vocabulary's top concept holds the sense only if WordNet agrees that it is of that kind.
        """
        kinds = set(map(iris.of_synset, wordnet.ancestors(id)))
        known = self.vocabulary
        if not parent and known and not iris.synset_in(known.root):
            top = map(iris.of_synset, wordnet.senses(known.concepts[known.root].label))
            holds = known.root.startswith(iris.COLLECTIONS) or not kinds.isdisjoint(top)
            parent = known.root if holds and kinds.isdisjoint(known.concepts) else None
        return self._add(iris.wordnet_concept(id), None if parent in kinds else parent)

    def _add(self, concept: Concept, parent: str | None) -> str:
        # A retired concept keeps its IRI and gets no examples.
        while concept.iri in self.concepts and self.concepts[concept.iri].retired:
            concept = replace(concept, iri=f"{concept.iri}_")
        concept = self.concepts.setdefault(concept.iri, concept)
        if not parent:
            self.strays.add(concept.iri)
        elif parent not in concept.parents:
            self.concepts[concept.iri] = replace(concept, parents=(*concept.parents, parent))
        return concept.iri
