"""The messages that say what a job does next. A handler turns one message into the next.

An upload is `DescribeDraft`, `RankDraft`, `StoreDraft`; a second look adds `CompleteDraft` and
`RankDraft` again. Learning is `CompileTaxonomy`, `FitCollection`, with `EncodeNames` on the way.
Open jobs are stored with their messages, so give a new field a default.
"""

from typing import Any, ClassVar, Literal

import msgspec
from msgspec import Struct

from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import Image, Record, StoredExample
from sia_shared.domain.revise import Cause
from sia_shared.wire.api import Drawing, NewConcept, Progress, Trial
from sia_shared.wire.semantics import VocabularyReport

SERVICES = {
    "extractor": ("extract", "prepare"),
    "ranker": ("rank", "fit", "search"),
    "annotator": ("annotate", "compile", "upkeep"),
}
"""Each service's queues. The first is for uploads, so that no slower work can hold them up."""
QUEUES = tuple(queue for queues in SERVICES.values() for queue in queues)
QUICK = tuple(queues[0] for queues in SERVICES.values())

MOST_HITS = 1000
"""How many annotations a search by likeness ranks."""


class Message(Struct, frozen=True, tag=True):
    queue: ClassVar[str]


class DescribeDraft(Message, frozen=True):
    """Compute the vectors of an annotation that is being made."""

    queue = "extract"
    draft: Record
    profile: Profile
    cause: Cause = "upload"


class CompleteDraft(Message, frozen=True):
    """Add descriptors to a draft, and rank it again. `wanted` lists them for each of its parts."""

    queue = "extract"
    draft: Record
    wanted: tuple[tuple[str, ...], ...]
    cause: Cause


class CompleteExamples(Message, frozen=True):
    """Add the descriptors that feedback's examples lack, then answer `echoing` again, if given."""

    queue = "extract"
    ids: tuple[str, ...]
    echoing: str | None


class TakeSecondLook(Message, frozen=True):
    """Make a stored image comparable with words. Its answer stays as it is."""

    queue = "extract"
    annotation: str


class DrawRegion(Message, frozen=True):
    queue = "extract"
    annotation: str
    drawing: Drawing


class DescribeExample(Message, frozen=True):
    queue = "extract"
    example: StoredExample
    profile: Profile
    again: bool = False
    """Set for one that is stored already, and must stay gone if it has been removed."""
    models: tuple[str, ...] = ()


class DescribeImage(Message, frozen=True):
    """Compute vectors and keep nothing but the job's result."""

    queue = "extract"
    image: Image
    profile: Profile
    models: tuple[str, ...] = ()


class DescribeQuery(Message, frozen=True):
    """Compute the vectors of the image that a search is to start from."""

    queue = "extract"
    image: Image
    search: "SearchByImage"


class MakePreview(Message, frozen=True):
    queue = "extract"
    image: Image
    side: int

    @property
    def name(self) -> str:
        """What tells this preview from the others of the same file."""
        return f"{self.side} {self.image.page} {self.image.box}"


class PrepareModel(Message, frozen=True):
    """Fetch and build a model, then go on with the encoded message that needed it."""

    queue = "prepare"
    model: str
    then: bytes


class FindOwnModels(Message, frozen=True):
    """Try the operator's models of these names, and tell the fit which descriptors they give."""

    queue = "prepare"
    names: tuple[str, ...]
    fit: "FitCollection"


class EncodeNames(Message, frozen=True):
    """Encode and keep texts, a few a step, then go on with the fit that needs them."""

    queue = "prepare"
    texts: tuple[str, ...]
    progress: Progress
    fit: "FitCollection"


class EncodeQuery(Message, frozen=True):
    """Encode the words of a search, on the way to `SearchInWords`. They are not kept."""

    queue = "prepare"
    text: str
    query: str


class RankDraft(Message, frozen=True):
    queue = "rank"
    draft: Record
    cause: Cause


class RankAgain(Message, frozen=True):
    """Answer a stored annotation again, from its stored vectors."""

    queue = "rank"
    annotation: str


class SearchByImage(Message, frozen=True):
    """Find annotations like these, and like the image whose vectors are `query`."""

    queue = "search"
    like: tuple[str, ...]
    unlike: tuple[str, ...]
    query: bytes | None = None


class SearchInWords(Message, frozen=True):
    """Among a query's matches, find the images that best fit the vector of a text."""

    queue = "search"
    vector: bytes
    query: str


class SearchByDescription(Message, frozen=True):
    queue = "search"
    like: tuple[str, ...]
    unlike: tuple[str, ...]


class FindDescribed(Message, frozen=True):
    """Find similar images that people have described, on the way to `SuggestTemplate`."""

    queue = "search"
    annotation: str


class FitCollection(Message, frozen=True):
    """Fit the examples. `compiled` brings a new taxonomy to publish together with the result."""

    queue = "fit"
    profile: Profile | None = None
    compiled: "Compiled | None" = None
    background: bool = False
    """Set on a refit after feedback, which has nothing to do if another got there first."""
    awaiting: tuple[str, ...] = ()
    """Jobs that are describing examples again."""
    models: tuple[str, ...] | None = None
    """The descriptors of the operator's own models, once they have been looked up."""
    patient: bool = False
    """Waits until all names are encoded, however many there are."""


class Compiled(Struct, frozen=True):
    """A taxonomy and a new vocabulary, as blobs, and the digest of the taxonomy they build on."""

    taxonomy: str
    replaces: str | None
    vocabulary: str | None
    report: VocabularyReport


class EvaluateCollection(Message, frozen=True):
    queue = "fit"
    trials: tuple[Trial, ...]
    experiments: bool


class DiscoverConcepts(Message, frozen=True):
    queue = "fit"


class StoreDraft(Message, frozen=True):
    queue = "annotate"
    draft: Record
    cause: Cause


class SuggestTemplate(Message, frozen=True):
    queue = "annotate"
    annotation: str
    similar: tuple[tuple[str, float], ...]


class CompileTaxonomy(Message, frozen=True):
    """Build the taxonomy from the vocabulary (a new one, if given) and the examples' folders."""

    queue = "compile"
    profile: Profile | None = None
    vocabulary: str | None = None


class ForgetExamples(Message, frozen=True):
    queue = "compile"
    example: str | None = None
    concept: str | None = None


class NameConcept(Message, frozen=True):
    queue = "compile"
    concept: NewConcept


class RefreshAnswers(Message, frozen=True):
    """Open a `RankAgain` job for every annotation of an older revision, a page at a time."""

    queue = "upkeep"
    after: str | None = None
    started: int = 0


class TakeSecondLooks(Message, frozen=True):
    """Open a `TakeSecondLook` job for each match of a query that needs one, page by page."""

    queue = "upkeep"
    query: str
    total: int
    after: str | None = None
    started: int = 0


class ReadEmbedded(Message, frozen=True):
    """Give annotations stored by format 1 their photos' own keywords, a page at a time."""

    queue = "upkeep"
    after: str | None = None


class DeleteAnnotations(Message, frozen=True):
    """Delete the annotations that match a query, a page at a time."""

    queue = "upkeep"
    query: str
    owner: str | None = None
    after: str | None = None
    deleted: int = 0


class DeleteCollection(Message, frozen=True):
    queue = "upkeep"


class ExportCollection(Message, frozen=True):
    queue = "upkeep"
    format: Literal["archive", "owl"]


class ImportCollection(Message, frozen=True):
    queue = "upkeep"
    archive: str


class Hits(Struct, frozen=True):
    """The result of a search by likeness: annotation ids and scores, best first.

    `pending` and `looking` are as in a `Page`.
    """

    hits: list[tuple[str, float]]
    pending: int | None = None
    looking: str | None = None


class Download(Struct, frozen=True):
    """The result of a job that made a file."""

    blob: str
    media_type: str


def _any_message() -> Any:
    union: Any = None
    for kind in Message.__subclasses__():
        union = kind if union is None else union | kind
    return union


encode = msgspec.msgpack.Encoder().encode
_decoder = msgspec.msgpack.Decoder(_any_message())


def decode(data: bytes) -> Message:
    message: Message = _decoder.decode(data)
    return message
