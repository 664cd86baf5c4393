"""Making collections, teaching them and measuring them."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any, Literal, overload

from sia.catalogue.copies import gathered
from sia.catalogue.reading import naming
from sia.client.base import PathLike, Photos, opened, photos_in, result_of
from sia.client.bulk import Sender, Sent, item_of
from sia.client.changing import Changing
from sia.client.described import Described
from sia.client.syllabus import Syllabus
from sia.client.transport import route
from sia.files import Photo, spelt
from sia.sources.places import Place, S3Path, is_folder, place_of, real
from sia_shared.domain.descriptors import Profile
from sia_shared.errors import BadInput, NotFound
from sia_shared.tables.choices import share_out
from sia_shared.tables.files import read_sheets
from sia_shared.wire.api import (
    Collection,
    CollectionSettings,
    ConceptDetail,
    Example,
    Item,
    Learned,
    Node,
    Trial,
)
from sia_shared.wire.changes import Change, Listed, Received
from sia_shared.wire.evaluation import Evaluation


def _warn(sent: Sent) -> None:
    if sent.error:
        warnings.warn(f"{sent.photo.file}: {sent.error}", stacklevel=3)


def _naming(file: PathLike | bytes | None) -> AbstractContextManager[None]:
    return nullcontext() if file is None or isinstance(file, bytes) else naming(file)


def _as_filed(photo: Photo) -> tuple[Photo, ...]:
    """The photo's copies if each is labelled by its folder, so that its example can follow it."""
    by_folders = all(each.concept is None for each in photo.copies)
    return photo.copies if photo.copies and by_folders else (photo,)


def source_of(place: Place) -> str:
    """What a folder is known by, or a file of labels, which is in no folder of examples."""
    return ("" if is_folder(place) else "labels in ") + spelt(str(real(place)))


class Learning(Changing):
    def learn(
        self,
        name: str,
        photos: Photos = (),
        *,
        profile: Profile | None = None,
        ontology: PathLike | bytes | None = None,
        columns: Mapping[str, str] | None = None,
        settings: Mapping[str, Any] | None = None,
        source: str | None = None,
        prune: bool = False,
        dry_run: bool = False,
        each: Callable[[Sent], object] = _warn,
        wait: bool = True,
    ) -> Learned:
        """Make or extend a collection from a folder a concept, a vocabulary or both, and fit it.

        All of it happens, or none. Examples from the same `source` follow the photos: they move
        with them, and with `prune` go if their files have. A folder is its own source.

        `columns` are as for `load_ontology`, and `settings` as for `configure`. `each` is told of
        every photo as it ends; by default, one that fails gives a warning. Without `wait`, this
        returns while a large vocabulary's names are still being encoded.
        """
        if columns and ontology is None:
            raise BadInput("`columns` are the vocabulary's; `sia.labelled` takes those of labels")
        syllabus, changes = Syllabus.of(self, name, settings), dict(settings or {})
        examples = syllabus.examples(photos_in(photos), vocabulary=ontology is not None)
        vocabulary = None
        if ontology is not None:
            vocabulary, chosen = self._send_vocabulary(ontology, columns)
            changes |= {"columns": syllabus.after.columns | chosen} if chosen else {}
            if examples:  # which may take long, so the vocabulary's faults are found first
                check = route("vocabularies", vocabulary, "check")
                with _naming(ontology):
                    self._http.run("POST", check, json=replace(syllabus.before, **changes))
        listed = []
        params = {"profile": profile, "facets": bool(syllabus.after.facets)}
        sender = Sender(self._http, self._in(name, "photos"), params, self._window, resume=True)
        for sent in sender.send(examples):
            each(sent)
            photo = result_of(sent.job, Received).id if sent.job and not sent.error else None
            for filed in _as_filed(sent.photo):
                # Its labels may be why it was refused, and all that counts now is that it is there.
                item = item_of(filed) if photo else Item(file=filed.file)
                listed.append(Listed(**vars(item), photo=photo))
        if source is None and isinstance(photos, str | os.PathLike | S3Path):
            source = source_of(place) if is_folder(place := place_of(photos)) else None
        change = Change(
            photos=tuple(listed),
            source=source,
            prune=prune,
            vocabulary=vocabulary,
            profile=profile,
            settings=changes,
        )
        # Alone, a vocabulary is what any complaint is about.
        with _naming(None if listed else ontology):
            learned = self._change(name, change, dry_run)
        if learned.encoding and wait:
            finished = result_of(self._http.finish(learned.encoding), Learned)
            return replace(finished, change=learned.change)
        return learned

    @overload
    def configure(
        self, name: str, *, profile: Profile | None = None, dry_run: Literal[True], **changes: Any
    ) -> Learned: ...
    @overload
    def configure(
        self, name: str, *, profile: Profile | None = None, **changes: Any
    ) -> Collection: ...
    def configure(
        self, name: str, *, profile: Profile | None = None, dry_run: bool = False, **changes: Any
    ) -> Collection | Learned:
        """Change fields of `CollectionSettings`. A collection that is new gets `profile`.

        A dry run shows what they would change, at once or from the next fit.
        """
        if dry_run:
            return self._change(name, Change(settings=changes), dry_run)
        settings = CollectionSettings()
        with suppress(NotFound):
            settings = self.collection(name).settings
        options = {"params": {"profile": profile}, "json": replace(settings, **changes)}
        return self._http.call(Collection, "PUT", self._in(name), **options)

    def delete_collection(self, name: str) -> None:
        self._http.run("DELETE", self._in(name))

    def load_ontology(
        self,
        name: str,
        file: PathLike | bytes,
        columns: Mapping[str, str] | None = None,
        *,
        dry_run: bool = False,
    ) -> Learned:
        """Replace the collection's vocabulary, and fit it.

        `columns` gives a table's headings by role, as in `{"concept": "species"}`. The collection
        remembers them.
        """
        return self.learn(name, ontology=file, columns=columns, dry_run=dry_run, wait=False)

    def _send_vocabulary(
        self, file: PathLike | bytes, columns: Mapping[str, str] | None
    ) -> tuple[str, dict[str, str]]:
        """Its id, and the headings that `columns` mean in it."""
        with opened(file) as content, _naming(file):
            chosen = {}
            if columns:
                chosen = share_out(columns, {"ontology": read_sheets(content.read())})["ontology"]
            sent = self._http.call(Received, "POST", route("vocabularies"), content=content)
        return sent.id, chosen

    def add_examples(
        self, name: str, photos: Photos, profile: Profile | None = None
    ) -> Iterator[Sent]:
        """They count from the next `fit`. A job's result says whether the example was `new`."""
        sender = Sender(self._http, self._in(name, "examples"), {"profile": profile}, self._window)
        return sender.send(photos_in(photos))

    def fit(self, name: str, profile: Profile | None = None, *, dry_run: bool = False) -> Learned:
        return self._change(name, Change(profile=profile), dry_run)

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
