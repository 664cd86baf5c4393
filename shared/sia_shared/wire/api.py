"""What the HTTP API takes and returns, apart from annotations and reports."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Len, Lt

from sia_shared.domain.annotation import Annotation, Box, ResolvedConcept, Rival, Template, Verdict
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.taxonomy import Folder
from sia_shared.wire.audit import AuditReport
from sia_shared.wire.history import ChangeReport
from sia_shared.wire.reports import FitReport
from sia_shared.wire.semantics import Link, VocabularyReport

Lane = Literal["interactive", "bulk"]
State = Literal["queued", "running", "done", "failed", "cancelled"]
Role = Literal["annotate", "curate", "admin"]
Order = Literal["oldest", "newest", "review"]

Text = Annotated[str, Len(1, 4096)]
Pixels = Annotated[int, Ge(0), Lt(2**31)]
Folders = Annotated[tuple[Text, ...], Len(1, 64)]
Stroke = Annotated[tuple[tuple[Pixels, Pixels], ...], Len(1, 10_000)]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """RFC 9457 problem details."""

    title: str
    status: int
    detail: str


@dataclass(frozen=True, kw_only=True)
class Job:
    """Once it has ended, a job has an `annotation`, a `result` or an `error`."""

    id: str
    state: State
    kind: str
    created: datetime
    collection: str | None = None
    file: str | None = None
    annotation: Annotation | None = None
    result: dict[str, Any] | None = None
    error: Problem | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


@dataclass(frozen=True, kw_only=True)
class Jobs:
    jobs: tuple[Job, ...]
    cursor: str | None = None


@dataclass(frozen=True, kw_only=True)
class Item:
    """What a request says of one image. `concept` holds an example's folder names.

    `others` holds those of each further concept that the example shows.
    """

    file: Text
    box: tuple[Pixels, Pixels, Pixels, Pixels] | None = None
    page: Annotated[int, Ge(1), Lt(2**31)] = 1
    concept: Folders | None = None
    others: Annotated[tuple[Folders, ...], Len(0, 500)] = ()

    @property
    def folder(self) -> Folder:
        """`concept`, or else the folders in `file`."""
        above = self.file.split("/")[:-1]
        return self.concept or tuple(name for name in above if name not in ("", "."))


@dataclass(frozen=True, kw_only=True)
class Lookup(Item):
    """An image that may have been sent before, known by the SHA-256 of its bytes."""

    sha256: Annotated[str, Len(64, 64)]


@dataclass(frozen=True, kw_only=True)
class Found:
    """A current annotation, or the job that is bringing it up to date, or neither: send it."""

    annotation: Annotation | None = None
    job: Job | None = None


@dataclass(frozen=True, kw_only=True)
class Page:
    """Some of a search's results. `cursor` is null on the last page.

    The first page has the `total` of all pages. A search by likeness scores each annotation. A
    search in words also says how many images are `pending`, since they have had no second look,
    and names the job that is `looking` at them.
    """

    annotations: tuple[Annotation, ...]
    cursor: str | None
    total: int | None = None
    scores: tuple[float, ...] | None = None
    pending: int | None = None
    looking: str | None = None


@dataclass(frozen=True, kw_only=True)
class CollectionSettings:
    """`retention_days` and `keep_gps` apply at once, the others from the next fit."""

    precision: Annotated[float, Gt(0), Lt(1)] = 0.95
    factors: dict[str, Annotated[float, Ge(0), Le(1000)]] = field(default_factory=dict)
    language: Annotated[str, Len(2, 35)] = "en"
    wordnet: bool = False
    overrides: dict[Text, Text] = field(default_factory=dict)
    columns: dict[Text, Annotated[str, Len(0, 4096)]] = field(default_factory=dict)
    """The headings of a vocabulary table by role, as in `{"concept": "species"}`."""
    retention_days: Annotated[float, Gt(0), Le(36_500)] | None = None
    keep_gps: bool = False
    models: Annotated[tuple[Annotated[str, Len(1, 64)], ...], Len(0, 8)] = ()
    """The names of the operator's own models that join the profile's descriptors."""
    facets: Annotated[tuple[Text, ...], Len(0, 32)] = ()
    """Each is `NAME` or `NAME:several`, and names a concept with all below it."""
    several: bool = False
    """Lets the collection's only facet give several labels."""

    def by_name(self) -> dict[str, Any]:
        """Every setting. `vars` would lack those that are newer than the stored ones."""
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class Collection:
    name: str
    revision: int
    profile: Profile
    settings: CollectionSettings
    starter: bool
    examples: int
    annotations: int
    unreviewed: int


@dataclass(frozen=True, kw_only=True)
class Learned:
    """What the last fit found. `facets` has each facet's report, and `fit` is the first one's.

    A report is null while its facet has nothing to answer from.
    `encoding` is the job that goes on encoding a large vocabulary's names, and then fits again.
    """

    vocabulary: VocabularyReport | None = None
    fit: FitReport | None = None
    facets: dict[str, FitReport | None] = field(default_factory=dict)
    encoding: str | None = None
    audit: AuditReport | None = None
    """How the fit does on the audited photos, if there are any."""
    change: ChangeReport | None = None
    """In the result of a change: what it did, or in a dry run would do."""


@dataclass(frozen=True, kw_only=True)
class Node:
    """A concept in the knowledge tree. The counts leave out its descendants."""

    iri: str
    name: str
    label: str
    parents: tuple[str, ...]
    examples: int
    annotations: int


@dataclass(frozen=True, kw_only=True)
class ConceptDetail:
    """`template` holds what people most often wrote for the concept's images."""

    concept: ResolvedConcept
    synonyms: tuple[str, ...]
    related: tuple[Link, ...]
    template: Template


@dataclass(frozen=True, kw_only=True)
class Example:
    """`concept` is an IRI, or null until a fit has placed the example."""

    id: str
    file: str
    concept: str | None
    negative: bool
    box: Box | None
    has_image: bool


@dataclass(frozen=True, kw_only=True)
class Feedback:
    """Confirms, adds or rejects one label, and leaves the others alone.

    Without `concept`, it is about the best label of `facet`, by default of the first facet. With
    `all`, it confirms every label. `shown` has the verdict of each label that the person was
    looking at, by IRI and the best first, in case the machine has answered again since.
    """

    concept: Text | None = None
    relevant: bool = True
    region: Pixels | None = None
    facet: Text | None = None
    all: bool = False
    shown: Annotated[dict[Text, Verdict], Len(0, 1000)] | None = None


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """A box around a subject, and strokes of (x, y) points on it and off it."""

    box: tuple[Pixels, Pixels, Pixels, Pixels]
    foreground: Annotated[tuple[Stroke, ...], Len(0, 100)] = ()
    background: Annotated[tuple[Stroke, ...], Len(0, 100)] = ()


@dataclass(frozen=True, kw_only=True)
class NewConcept:
    """A concept named by a person, with the ids of annotations that become its examples.

    `versions` holds, by id, the version at which the person saw each annotation.
    """

    name: Text
    parent: Text | None = None
    annotations: Annotated[tuple[Text, ...], Len(0, 1000)] = ()
    versions: dict[Text, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Group:
    """Images that look alike: up to 1,000 annotation ids, and the files of the first few.

    The most typical come first. `versions` holds each annotation's version, by id.
    """

    id: str
    annotations: tuple[str, ...]
    typical: tuple[str, ...]
    size: int
    cohesion: float
    proposal: Rival | None = None
    """What the images look like, going by names."""
    versions: dict[str, int] = field(default_factory=dict)
    parent: str | None = None
    """In a collection of facets, the root of the one that a concept for the group belongs in."""


@dataclass(frozen=True, kw_only=True)
class Discovery:
    groups: tuple[Group, ...]


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A query of an evaluation: the job that described it, and the folders that name its truth."""

    job: Text
    concept: tuple[Text, ...]
    others: tuple[Folders, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Key:
    """`token` is shown once, when the key is made."""

    name: str
    role: Role
    token: str | None = None


@dataclass(frozen=True, kw_only=True)
class Progress:
    """How far a long piece of work has come. A download is of no one `collection`."""

    doing: str
    done: int
    total: int
    unit: str
    collection: str | None = None

    @staticmethod
    def of_download(model: str, done: int, total: int) -> "Progress":
        """`done` and `total` count bytes."""
        doing = f"Downloading the {model} model"
        return Progress(doing=doing, done=round(done / 1e6), total=round(total / 1e6), unit="MB")

    def __str__(self) -> str:
        return f"{self.doing}: {self.done:,} of {self.total:,} {self.unit}"


@dataclass(frozen=True, kw_only=True)
class QueueStatus:
    name: str
    workers: int
    interactive: int
    bulk: int
    running: int
    oldest_seconds: float
    stalled: bool


@dataclass(frozen=True, kw_only=True)
class Status:
    """How the system is doing. `faults` says what needs an operator, even if it is `ready`.

    `jobs_per_second` is the mean over the last minute, and `failed` lists the latest failures.
    """

    ready: bool
    faults: tuple[str, ...] = ()
    queues: tuple[QueueStatus, ...]
    jobs_per_second: float
    failed: tuple[Job, ...]
