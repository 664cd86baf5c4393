"""Reads and writes a photo's XMP sidecars, on disk or in a bucket.

The long name, `x.NEF.xmp`, is the one that darktable, digiKam and Immich read. Lightroom reads the
short one, `x.xmp`, and only for raw files.
"""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sia.outputs.disk import explained, inside, place
from sia.outputs.neighbours import FOR_EXTENSION, Neighbours, is_raw, sidecar_at
from sia.printable import printable
from sia.sources.bucket import Overtaken
from sia.sources.embedded import embedded_in
from sia.sources.places import Place, real
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput
from sia_shared.formats import embedded
from sia_shared.formats.numbering import Numbering
from sia_shared.formats.xmp import answers, merge, properties
from sia_shared.formats.xmp.keywords import Keyword
from sia_shared.formats.xmp.merge import Source
from sia_shared.formats.xmp.packet import Packet
from sia_shared.formats.xmp.sidecar import Sidecar

LONG, SHORT = "x.ext.xmp", "x.xmp"
"""What the ledger calls the sidecars beside a photo. Real names would not outlive a renaming."""
ATTEMPTS = 8
"""How often a sidecar in a bucket is made afresh because someone else wrote it meanwhile."""


class File:
    """A sidecar as it is stored, and empty if there is none yet."""

    def __init__(self, path: Place) -> None:
        self.stored = stored = sidecar_at(path)
        self.path, self.exists, self.changed = stored.path, stored.data is not None, stored.changed
        try:
            self.sidecar = Sidecar(Packet(stored.data))
        except BadInput as error:
            raise BadInput(f"{self.path} was left as it is: {error}") from error

    def is_apart_from(self, other: "File") -> bool:
        """Whether it exists, and is not `other` under another name."""
        return self.exists and not self.stored.is_same_as(other.stored)


@dataclass(frozen=True)
class Subject:
    """A photo with its annotations, one for each box or page. A search result has no `path`."""

    annotations: list[Annotation]
    path: Place | None

    @cached_property
    def embedded(self) -> embedded.Embedded | None:
        return embedded_in(self.path) if self.path and self.path.is_file() else None

    @property
    def fingerprint(self) -> str | None:
        return (self.embedded or self.annotations[-1].metadata).fingerprint

    @property
    def origin(self) -> str | None:
        """A digest of the photo's path and date, which retouching leaves as they are."""
        if not self.path:
            return None
        facts = str(real(self.path)), self.annotations[-1].metadata.date
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]

    def is_not_that_of(self, sidecar: Sidecar) -> bool:
        notes = sidecar.ledger
        if self.origin and self.origin == notes.origin:
            return False
        if self.fingerprint and notes.photo:
            return self.fingerprint != notes.photo
        return answers.are_of_other_content(sidecar, self.annotations)


class Writer:
    """Writes sidecars under `root`, or else beside each photo. `written` serves for one run."""

    def __init__(self, root: Place | None, written: Numbering) -> None:
        self._root, self._written, self._neighbours = root, written, Neighbours()

    def write(self, subject: Subject) -> None:
        """Raises `BadInput` if a sidecar cannot be read or written."""
        named = subject.path or Path(subject.annotations[0].file)
        adding: dict[Place, bool] = {}
        with explained("write the sidecar for", named):
            for _ in range(ATTEMPTS - 1):
                with suppress(Overtaken):
                    return self._attempt(subject, named, adding)
            return self._attempt(subject, named, adding)

    def keywords_of(self, photo: Place) -> list[Keyword]:
        """People's keywords for a photo, as its sidecar would now have them. Writes nothing."""
        with explained("read the keywords of", photo):
            subject, long, short = self._targets(Subject([], photo))
            self._take_from_people(subject, long, short)
        return long.sidecar.theirs

    def _attempt(self, subject: Subject, named: Place, adding: dict[Place, bool]) -> None:
        """`adding` says of each sidecar whether this run had written it before the first try."""
        annotations = subject.annotations
        with explained("read the sidecar for", named):
            subject, long, short = self._targets(subject)
            self._take_from_people(subject, long, short)
        if long.path not in adding:
            adding[long.path] = not self._written.add(f"{annotations[0].collection}/{long.path}")
        for file in [long, short] if short else [long]:
            answers.put(file.sidecar, annotations, add=adding[long.path])
            notes = file.sidecar.ledger
            if subject.fingerprint not in (None, notes.photo):
                notes.photo, notes.origin = subject.fingerprint, subject.origin
            if document := file.sidecar.save():
                if self._root:
                    inside(self._root, file.path)
                file.stored.write(document)

    def _targets(self, subject: Subject) -> tuple[Subject, File, File | None]:
        """The subject, with its photo if that is found, and the sidecars to write."""
        if self._root:
            subject, long = _find_place(subject, self._root)
        else:
            long = File(_long(subject.path or Path()))
        photo = long.path.with_suffix("")
        short = File(photo.with_suffix(".xmp")) if is_raw(photo) else None
        if short and not self._may_write(subject, photo, short):
            short = None
        return subject, long, short

    def _may_write(self, subject: Subject, raw: Place, short: File) -> bool:
        """Whether `x.xmp` is this raw file's, both where it is written and beside the original."""
        if self._root and subject.path:
            beside = File(subject.path.with_suffix(".xmp"))
            if not self._neighbours.owns(subject.path, beside.sidecar.packet):
                return False
        return self._neighbours.owns(raw, short.sidecar.packet)

    def _take_from_people(self, subject: Subject, long: File, short: File | None) -> None:
        """Bring the sidecars up to date with each other, their neighbours and the photo."""
        for target, source in self._beside(subject.path, long, short) if subject.path else ():
            merge.take_from(target.sidecar, source)
        if short:
            merge.pair(long.sidecar, short.sidecar)
            if not short.exists:
                suffix = Path(long.path.stem).suffix[1:].upper()
                short.sidecar.packet.replace(FOR_EXTENSION, None, [suffix])
        stored = subject.annotations[-1].metadata if subject.annotations else None
        for file, carried in (
            (long, properties.FROM_THE_PHOTO),
            (short, properties.FROM_THE_PHOTO_FOR_LIGHTROOM),
        ):
            if file and subject.embedded:
                source = Source(merge.PHOTO, "embedded", subject.embedded.sidecar(), carried)
                merge.take_from(file.sidecar, source)
            elif file and stored and (stored.keywords or stored.captions):
                merge.take_from(file.sidecar, Source.stored(stored))
        if short:
            merge.unite(long.sidecar, short.sidecar)

    def _beside(
        self, photo: Place, long: File, short: File | None
    ) -> Iterator[tuple[File, Source]]:
        """Each sidecar beside the photo that is only read, with the one that takes from it."""
        if self._root and (file := File(_long(photo))).is_apart_from(long):
            yield long, _original(LONG, file, long)
        file = File(photo.with_suffix(".xmp"))
        if not (file.is_apart_from(short or long) and photo.suffix):
            return
        if short:
            yield short, _original(SHORT, file, short)
        elif self._neighbours.owns(photo, file.sidecar.packet):
            yield long, Source(SHORT, "own", file.sidecar, properties.EVERYTHING)
        else:
            yield long, Source(SHORT, "another", file.sidecar, properties.FROM_ANOTHER_FILE)


def _long(photo: Place) -> Place:
    return photo.parent / f"{photo.name}.xmp"


def _original(name: str, beside: File, copy: File) -> Source:
    return Source(name, "own", beside.sidecar, properties.EVERYTHING, beside.changed > copy.changed)


def _find_place(subject: Subject, root: Place) -> tuple[Subject, File]:
    """The photo's sidecar under `root`: by its name, unless another photo has taken that."""
    last = subject.annotations[-1]
    usual = File(place(root, last.file, ".xmp"))
    is_taken = False
    if not subject.path:
        # Search results may be written into the folder that holds their photos.
        there = Subject(subject.annotations, usual.path.with_suffix(""))
        if there.embedded:
            is_taken = subject.fingerprint not in (None, there.fingerprint)
            subject = subject if is_taken else there
    if not is_taken and not subject.is_not_that_of(usual.sidecar):
        return subject, usual
    folder = usual.path.with_name(f"other-{(subject.fingerprint or last.id)[:8]}")
    apart = File(folder / f"{usual.path.stem}.xmp")
    note = f"{last.file}: another photo has this name, so its sidecar is {apart.path}"
    print(printable(note), file=sys.stderr)
    return subject, apart
