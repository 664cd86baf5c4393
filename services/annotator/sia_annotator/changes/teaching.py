"""Takes a collection's state through the parts of one change, and builds its taxonomy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace as amend
from typing import Any

import msgspec

from sia_annotator.changes.edits import edited
from sia_annotator.changes.following import Listing, follow
from sia_annotator.changes.sources import photo_of
from sia_annotator.ontology import editing
from sia_annotator.ontology.branches import crowded
from sia_annotator.ontology.build import build
from sia_annotator.ontology.folders import renamed_to
from sia_shared.domain.asking import asked
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Folder, fold
from sia_shared.errors import BadInput
from sia_shared.wire.api import CollectionSettings
from sia_shared.wire.changes import Edit, Listed
from sia_shared.wire.plans import State


class Teaching:
    """Afterwards, `missing`, `left_out` and `joined` are as a `ChangeReport` has them."""

    def __init__(
        self, collection: str, state: State, vocabulary: bytes | None, *, is_new: bool = False
    ) -> None:
        self._collection, self._vocabulary, self._is_new = collection, vocabulary, is_new
        self._profile, self._settings = state.profile, state.settings
        self._taxonomy = state.taxonomy
        self._examples: Sequence[StoredExample] = state.examples
        self._had = {each.id for each in state.examples}
        self._renamed: dict[Folder, Folder] = {}
        self.missing: list[StoredExample] = []
        self.left_out: list[StoredExample] = []
        self.joined: dict[str, str] = {}

    def configure(self, profile: Profile | None, settings: Mapping[str, Any]) -> None:
        self._profile = profile or self._profile
        self._settings = msgspec.convert(
            {**self._settings.by_name(), **settings}, CollectionSettings
        )

    def follow(self, listing: Listing, *, prune: bool = False) -> None:
        if not listing.photos:
            return
        found = follow(
            self._examples,
            listing,
            self._taxonomy,
            self._settings,
            prune=prune,
            has_vocabulary=self._vocabulary is not None,
        )
        self._examples, self.missing, self._renamed = found.examples, found.missing, found.renamed
        self.joined = {"/".join(new): "/".join(known) for new, known in found.joined.items()}
        for folder, iri in found.adopted.items():
            self._taxonomy = editing.adopted(self._taxonomy, folder, iri)
        overrides = {k: v for k, v in self._settings.overrides.items() if k not in found.answered}
        facets = _renamed_facets(self._settings.facets, found.renamed)
        self._settings = amend(self._settings, overrides=overrides, facets=facets)

    def take_in(self, added: Sequence[StoredExample]) -> None:
        """Follow examples that were added one by one. If that takes a question, they stay."""
        images = {each.image.key: each.image for each in added if each.image}
        photos = [Listed(file=e.file, concept=e.folder, photo=photo_of(e)) for e in added]
        every, ids = self._examples, {each.id for each in added}
        self._examples = [each for each in every if each.id not in ids]
        try:
            self.follow(Listing(photos, images, None, max((e.added for e in added), default=0)))
        except BadInput:
            self._examples = every

    def edit(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            self._taxonomy, self._examples = edited(edit, self._taxonomy, self._examples)

    def built(self, *, stored: bool = True, strict: bool = True, is_whole: bool = True) -> State:
        """The state afterwards. `stored` says that the vocabulary is not new.

        If `strict`, facets that name nothing and photos with too many labels are refused. Unless
        the change `is_whole`, examples may yet come that bring those facets.
        """
        previous, settings = self._taxonomy, self._settings
        if self._is_new and not self._examples and self._vocabulary is None:
            raise BadInput(
                f"{self._collection} has neither examples nor a vocabulary to learn from"
            )
        # A deleted concept's folders are built too, so that they are known when they come again.
        concepts = previous.concepts.values()
        lapsed = (e for e in concepts if "gone" in e.edited and self._is_deleted(e.iri))
        folders = [renamed_to(folder, self._renamed) for each in lapsed for folder in each.folders]
        examples = sorted(self._examples, key=lambda each: each.added)
        folders += [each.folder for each in examples if each.folder is not None]
        shown = (each for each in examples if each.concept and not each.negative)
        taxonomy, report = build(
            collection=self._collection,
            vocabulary=self._vocabulary,
            folders=folders,
            language=settings.language,
            wordnet=settings.wordnet,
            overrides=settings.overrides,
            columns=settings.columns,
            stored=stored,
            previous=None if self._is_new else previous,
            facets=settings.facets,
            several=settings.several,
            corrected={iri for each in shown if (iri := each.concept_in(previous))},
            strict=strict and is_whole,
            renamed=self._renamed,
        )
        self._taxonomy = taxonomy
        gone = {e.id: e for e in examples if self._is_deleted(e.concept_in(taxonomy))}
        self.left_out = [each for each in gone.values() if each.id not in self._had]
        examples = [each for each in examples if each.id not in gone]
        if complaint := crowded(examples, taxonomy):
            if strict:
                raise BadInput(complaint)
            report = amend(report, facets=(*report.facets, complaint))
        return State(self._profile, settings, taxonomy, examples, report)

    def _is_deleted(self, iri: str | None) -> bool:
        return bool(iri and self._taxonomy.concepts[self._taxonomy.current(iri)].deleted)


def _renamed_facets(facets: Sequence[str], renamed: Mapping[Folder, Folder]) -> tuple[str, ...]:
    """The facets, each under the new name of its top folder unless that is asked for already."""
    tops = {fold(was[0]): now[0] for was, now in renamed.items() if len(was) == len(now) == 1}
    before = asked(facets)
    if tops.keys().isdisjoint(before):
        return tuple(facets)
    after = {}
    for key, facet in before.items():
        name = tops.get(key, facet.name)
        after[fold(name)] = before.get(fold(name)) or facet._replace(name=name)
    return tuple(map(str, after.values()))
