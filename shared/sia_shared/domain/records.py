"""Annotations and examples as they are stored: compact, with concepts as bare IRIs."""

import hashlib
import unicodedata

import msgspec
from msgspec import Struct

from sia_shared.domain.annotation import Box, Metadata, Template
from sia_shared.domain.answer import Answer
from sia_shared.domain.taxonomy import Folder, Taxonomy

UNANSWERED = Answer("unknown", None, 0.0, (), (), {}, priority=1.0, familiarity=0.0)


def identify(*parts: object) -> str:
    """An id that is the same whenever its parts are."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:24]


class Original(Struct, frozen=True):
    sha256: str
    size: tuple[int, int]


class Image(Struct, frozen=True, omit_defaults=True):
    """Where pixels come from. With `original`, the blob is a reduced copy of that page."""

    blob: str
    page: int = 1
    box: Box | None = None
    original: Original | None = None

    @property
    def content(self) -> str:
        """The SHA-256 of the file that was uploaded."""
        return self.original.sha256 if self.original else self.blob

    @property
    def key(self) -> str:
        """What is the same for every upload of this file, page and box."""
        return identify(self.content, self.page, self.box)


class Review(Struct, frozen=True, omit_defaults=True):
    """What a person said, as IRIs of any facet, each in the order of their saying it."""

    confirmed: tuple[str, ...] = ()
    agreed: tuple[str, ...] = ()
    """Answers that they accepted as `broader`, which teaches nothing."""
    rejected: tuple[str, ...] = ()
    revision: int = 0
    """The collection's revision when they first spoke. Later answers may rest on what they said."""

    @property
    def accepted(self) -> tuple[str, ...]:
        return (*self.confirmed, *self.agreed)

    @property
    def given(self) -> bool:
        return bool(self.confirmed or self.agreed or self.rejected)


class Part(Struct, frozen=True, omit_defaults=True):
    """A whole image or one region: its packed vectors, and what machine and person say of it."""

    vectors: bytes = b""
    answers: tuple[Answer, ...] = ()
    """One for each facet. `labels.standings` combines them with the review."""
    review: Review = Review()
    box: Box | None = None
    area: float = 1.0
    drawn: bool = False
    mask: str | None = None
    guess: bool = False
    """Marks, for the ranker, a candidate region that may be background or half a subject."""


class Record(Struct, frozen=True, omit_defaults=True):
    """An annotation. Give a new field a default, so that stored records still open."""

    id: str
    collection: str
    file: str
    owner: str
    image: Image
    split: bool = False
    """Whether it was searched for regions; `whole.mask` is then the foreground."""
    created: int = 0
    """Microseconds since 1970."""
    revision: int = 0
    metadata: Metadata = Metadata(width=0, height=0)
    whole: Part = Part()
    regions: tuple[Part, ...] = ()
    template: Template | None = None
    version: int = 0
    """Rises with each edit by a person, and whenever its regions change."""
    changed: int = 0
    """When its labels, regions or template last changed, like `created`. 0 if they never have."""
    teaches_as: tuple[str, str, str] | None = None
    """The `teacher` of the copy that its review came from, if it came from one."""

    @property
    def photo(self) -> str:
        """What is the same for every copy of these pixels, whatever its name and metadata."""
        image = self.image
        return identify(self.metadata.fingerprint or image.content, image.page, image.box)

    @property
    def teacher(self) -> tuple[str, str, str]:
        """The owner, file and content that the ids of its feedback's examples are made from."""
        return self.teaches_as or (self.owner, self.file, self.image.content)

    @property
    def parts(self) -> tuple[Part, ...]:
        return (self.whole, *self.regions)

    @property
    def blobs(self) -> list[str]:
        masks = (part.mask for part in self.parts)
        return [blob for blob in (self.image.blob, *masks) if blob]


class StoredExample(Struct, frozen=True, omit_defaults=True):
    """An uploaded example has a `folder`; one that feedback made has only a `concept`.

    An uploaded one has a `concept` too once a person has moved it there.
    """

    id: str
    file: str
    image: Image | None
    folder: Folder | None = None
    concept: str | None = None
    negative: bool = False
    added: float = 0
    source: str | None = None
    """The folder or table that it was learned from."""
    listed: Folder | None = None
    """The folder that it has there, if that was taken to mean another."""

    @property
    def blobs(self) -> list[str]:
        return [self.image.blob] if self.image else []

    def concept_in(self, taxonomy: Taxonomy) -> str | None:
        if self.concept in taxonomy.concepts:
            return taxonomy.current(self.concept)
        return None if self.folder is None else taxonomy.concept_of(self.folder)


def example_id(folder: Folder, file: str, image: Image) -> str:
    """The id that an uploaded example gets. It keeps that when it moves."""
    spelling = [unicodedata.normalize("NFC", name) for name in (*folder, file)]
    content = image.original.sha256 if image.original else image.blob
    return identify(spelling, content, image.page, image.box)


def annotation_id(collection: str, owner: str, file: str, image: Image) -> str:
    """The same upload by the same client is the same annotation."""
    return identify(collection, owner, file, image.content, image.page, image.box)
