"""Making collections, teaching them and measuring them."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from sia.catalogue.copies import gathered
from sia.catalogue.reading import naming
from sia.client.base import Base, PathLike, Photos, opened, photos_in, result_of
from sia.client.bulk import Sender, Sent, item_of
from sia.client.described import Described
from sia.client.syllabus import Syllabus
from sia.client.transport import route
from sia_shared.domain.descriptors import Profile
from sia_shared.errors import BadInput, Forbidden, NotFound
from sia_shared.tables.choices import share_out
from sia_shared.tables.files import read_sheets
from sia_shared.wire.api import (
    Collection,
    CollectionSettings,
    ConceptDetail,
    Example,
    Learned,
    Node,
    Trial,
)
from sia_shared.wire.evaluation import Evaluation


def _warn(sent: Sent) -> None:
    if sent.error:
        warnings.warn(f"{sent.photo.file}: {sent.error}", stacklevel=3)


class Learning(Base):
    def learn(
        self,
        name: str,
        photos: Photos = (),
        *,
        profile: Profile | None = None,
        ontology: PathLike | None = None,
        columns: Mapping[str, str] | None = None,
        settings: Mapping[str, Any] | None = None,
        each: Callable[[Sent], object] = _warn,
        wait: bool = True,
    ) -> Learned:
        """Make or extend a collection from a folder a concept, a vocabulary or both, and fit it.

        `columns` are as for `load_ontology`. `settings` are as for `configure`, and are taken back
        if learning fails. `each` is told of every photo as it ends; by default, one that fails
        gives a warning. Without `wait`, this returns while a large vocabulary's names are still
        being encoded.
        """
        if columns and not ontology:
            raise BadInput("`columns` are the vocabulary's; `sia.labelled` takes those of labels")
        syllabus = Syllabus.of(self, name, settings)
        photos = syllabus.examples(photos_in(photos), vocabulary=bool(ontology))
        before, loaded = self.configure(name, profile=profile), None
        try:
            self.configure(name, profile=profile, **settings or {})
            loaded = self.load_ontology(name, ontology, columns).vocabulary if ontology else None
            for sent in self.add_examples(name, photos, profile):
                each(sent)
            learned = self.fit(name, profile)
        except BadInput:
            # A vocabulary that was loaded stays, and so must the way to read it.
            kept = self.collection(name) if loaded else before
            restored = replace(before.settings, columns=kept.settings.columns)
            after = self.configure(name, **vars(restored))
            if not (after.revision or after.examples):
                with suppress(Forbidden):
                    self.delete_collection(name)  # nothing but its name was ever stored
            raise
        if learned.encoding and wait:
            learned = result_of(self._http.finish(learned.encoding), Learned)
        if loaded and learned.vocabulary:
            removed = (*loaded.removed, *learned.vocabulary.removed)
            return replace(learned, vocabulary=replace(learned.vocabulary, removed=removed))
        return learned

    def configure(self, name: str, *, profile: Profile | None = None, **changes: Any) -> Collection:
        """Change fields of `CollectionSettings`. A collection that is new gets `profile`."""
        settings = CollectionSettings()
        with suppress(NotFound):
            settings = self.collection(name).settings
        options = {"params": {"profile": profile}, "json": replace(settings, **changes)}
        return self._http.call(Collection, "PUT", self._in(name), **options)

    def delete_collection(self, name: str) -> None:
        self._http.run("DELETE", self._in(name))

    def load_ontology(
        self, name: str, file: PathLike | bytes, columns: Mapping[str, str] | None = None
    ) -> Learned:
        """Replace the collection's vocabulary, and fit it.

        `columns` gives a table's headings by role, as in `{"concept": "species"}`. The collection
        remembers them.
        """
        with opened(file) as content, nullcontext() if isinstance(file, bytes) else naming(file):
            before = None
            if columns:
                chosen = share_out(columns, {"ontology": read_sheets(content.read())})["ontology"]
                content.seek(0)
                before = self.configure(name).settings.columns
                self.configure(name, columns=before | chosen)
            try:
                job = self._http.run("PUT", self._in(name, "ontology"), content=content)
            except BadInput:
                if before is not None:
                    self.configure(name, columns=before)
                raise
        return result_of(job, Learned)

    def add_examples(
        self, name: str, photos: Photos, profile: Profile | None = None
    ) -> Iterator[Sent]:
        """They count from the next `fit`. A job's result says whether the example was `new`."""
        sender = Sender(self._http, self._in(name, "examples"), {"profile": profile}, self._window)
        return sender.send(photos_in(photos))

    def fit(self, name: str, profile: Profile | None = None) -> Learned:
        job = self._http.run("POST", self._in(name, "fit"), params={"profile": profile})
        return result_of(job, Learned)

    def learned(self, name: str) -> Learned:
        """What the last fit found."""
        return self._http.call(Learned, "GET", self._in(name, "fit"))

    def examples(self, name: str, concept: str | None = None) -> list[Example]:
        params = {"concept": concept, "limit": 100_000}
        found: list[Example] = []
        path = self._in(name, "examples")
        while page := self._http.call(
            list[Example], "GET", path, params=params | {"offset": len(found)}
        ):
            found += page
        return found

    def forget_example(self, name: str, id: str) -> Learned:
        return result_of(self._http.run("DELETE", self._in(name, "examples", id)), Learned)

    def forget_concept(self, name: str, concept: str) -> Learned:
        """Remove every example of the concept and its descendants."""
        job = self._http.run("DELETE", self._in(name, "concepts"), params={"concept": concept})
        return result_of(job, Learned)

    def concepts(self, name: str | None = None) -> list[Node]:
        return self._http.call(list[Node], "GET", self._in(name, "concepts"))

    def concept(self, name: str | None, concept: str) -> ConceptDetail:
        path = self._in(name, "concept")
        return self._http.call(ConceptDetail, "GET", path, params={"concept": concept})

    def evaluate(
        self,
        name: str,
        photos: Photos,
        *,
        experiments: bool = False,
        each: Callable[[Sent], object] = _warn,
    ) -> Evaluation:
        """Score a collection on photos in a folder a concept. Stores and teaches nothing."""
        collection, trials = self.collection(name), []
        params, known = {"collection": collection.name}, Described.of(self._http, collection)
        sender = Sender(self._http, route("descriptions"), params, self._window, described=known)
        for sent in sender.send(gathered(photos_in(photos))):
            each(sent)
            if sent.job and not sent.error:
                item = item_of(sent.photo)
                trials.append(Trial(job=sent.job.id, concept=item.folder, others=item.others))
        if not trials:
            raise BadInput("there is no readable photo to evaluate with")
        path = self._in(name, "evaluations")
        job = self._http.run("POST", path, params={"experiments": experiments}, json=trials)
        return result_of(job, Evaluation)
