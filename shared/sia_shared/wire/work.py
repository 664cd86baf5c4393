"""The work that a job can be waiting for. A handler turns one message into the next.

An upload goes Describe, Rank, Publish; learning goes Compile, Fit.
"""

from typing import Any, ClassVar, Literal

import msgspec
from msgspec import Struct

from sia_shared.domain.annotation import Box, Template
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import Image, Record, StoredExample
from sia_shared.wire.api import Drawing, NewConcept, Trial
from sia_shared.wire.semantics import TemplateField, VocabularyReport

SERVICES = {
    "extractor": ("extract", "prepare"),
    "ranker": ("rank", "fit"),
    "annotator": ("annotate", "compile"),
}
"""Each service has a queue for quick work and one for slow work, so that neither holds up the
other and each has its own time limit."""
QUEUES = tuple(queue for queues in SERVICES.values() for queue in queues)

MOST_HITS = 1000
"""How many annotations a search by likeness ranks."""

Cause = Literal["upload", "redo", "drawing"]
"""Why a draft annotation is on its way. A drawing is the first of the draft's regions."""


class Work(Struct, frozen=True, tag=True):
    queue: ClassVar[str]


class Describe(Work, frozen=True):
    queue = "extract"
    draft: Record
    profile: Profile
    cause: Cause = "upload"


class Draw(Work, frozen=True):
    queue = "extract"
    annotation: str
    drawing: Drawing


class DescribeExample(Work, frozen=True):
    queue = "extract"
    example: StoredExample
    profile: Profile
    again: bool = False
    """Set for one that is stored already, and must stay gone if it has been removed."""


class Measure(Work, frozen=True):
    """Compute vectors and keep nothing but the job's result."""

    queue = "extract"
    image: Image
    profile: Profile


class DescribeQuery(Work, frozen=True):
    queue = "extract"
    image: Image
    search: "Search"


class Preview(Work, frozen=True):
    queue = "extract"
    image: Image
    side: int

    @property
    def name(self) -> str:
        """What the preview is attached to its image as."""
        return f"{self.side} {self.image.page} {self.image.box}"


class Prepare(Work, frozen=True):
    """Fetch and build a model, then take up the encoded work that needed it."""

    queue = "prepare"
    model: str
    then: bytes


class Rank(Work, frozen=True):
    queue = "rank"
    draft: Record
    cause: Cause


class Rerank(Work, frozen=True):
    queue = "rank"
    annotation: str


class Search(Work, frozen=True):
    """Find annotations like these, and like the image whose vectors are `query`."""

    queue = "rank"
    like: tuple[str, ...]
    unlike: tuple[str, ...]
    query: bytes | None = None


class FindDescribed(Work, frozen=True):
    """Find similar images that people have described, on the way to Suggest."""

    queue = "rank"
    annotation: str


class Fit(Work, frozen=True):
    """Fit the examples. `compiled` brings a new taxonomy to publish together with the result."""

    queue = "fit"
    profile: Profile | None = None
    compiled: "Compiled | None" = None
    background: bool = False
    """Set on a refit after feedback, which has nothing to do if another got there first."""
    awaiting: tuple[str, ...] = ()
    """Jobs that are describing examples again."""


class Compiled(Struct, frozen=True):
    taxonomy: str
    replaces: str | None
    vocabulary: str | None
    report: VocabularyReport


class Evaluate(Work, frozen=True):
    queue = "fit"
    trials: tuple[Trial, ...]
    experiments: bool


class Discover(Work, frozen=True):
    queue = "fit"


class Publish(Work, frozen=True):
    queue = "annotate"
    draft: Record
    cause: Cause


class Teach(Work, frozen=True):
    """Say that a concept is relevant or not; with None, take back what was said of it, or of all.

    `box` picks a region: unlike a position, it stays the same while others come and go.
    """

    queue = "annotate"
    annotation: str
    box: Box | None
    concept: str | None
    relevant: bool | None


class Erase(Work, frozen=True):
    queue = "annotate"
    annotation: str
    box: Box | None


class Fill(Work, frozen=True):
    queue = "annotate"
    annotation: str
    template: Template


class Suggest(Work, frozen=True):
    queue = "annotate"
    annotation: str
    similar: tuple[tuple[str, float], ...]


class Complete(Work, frozen=True):
    queue = "annotate"
    field: TemplateField
    prefix: str


class Explain(Work, frozen=True):
    queue = "annotate"
    concept: str


class MatchDescriptions(Work, frozen=True):
    queue = "annotate"
    like: tuple[str, ...]
    unlike: tuple[str, ...]


class Compile(Work, frozen=True):
    """Build the taxonomy from the vocabulary (a new one, if given) and the examples' folders."""

    queue = "compile"
    profile: Profile | None = None
    vocabulary: str | None = None


class Forget(Work, frozen=True):
    queue = "compile"
    example: str | None = None
    concept: str | None = None


class Name(Work, frozen=True):
    queue = "compile"
    concept: NewConcept


class Refresh(Work, frozen=True):
    """Start a Rerank for every annotation of an older revision, a page at a time."""

    queue = "compile"
    after: str | None = None
    started: int = 0


class Purge(Work, frozen=True):
    """Delete the annotations that match a query, a page at a time."""

    queue = "compile"
    query: str
    owner: str | None = None
    after: str | None = None
    deleted: int = 0


class Drop(Work, frozen=True):
    queue = "compile"


class Export(Work, frozen=True):
    queue = "compile"
    format: Literal["archive", "owl"]


class Import(Work, frozen=True):
    queue = "compile"
    archive: str


class Hits(Struct, frozen=True):
    """The result of a search by likeness: annotation ids and scores, best first."""

    hits: list[tuple[str, float]]


class Download(Struct, frozen=True):
    """The result of a job that made a file."""

    blob: str
    media_type: str


def _any_work() -> Any:
    union: Any = None
    for kind in Work.__subclasses__():
        union = kind if union is None else union | kind
    return union


encode = msgspec.msgpack.Encoder().encode
_decoder = msgspec.msgpack.Decoder(_any_work())


def decode(data: bytes) -> Work:
    work: Work = _decoder.decode(data)
    return work
