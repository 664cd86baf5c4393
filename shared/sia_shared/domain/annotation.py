"""The annotation as users see it, in JSON and in the Python client."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Box = tuple[int, int, int, int]
"""x, y, width and height in the upright, full-size image."""

Verdict = Literal["match", "broader", "unknown"]
Source = Literal["machine", "person"]
Basis = Literal["examples", "name"]
"""What an answer rests on: `name` if the likeliest concept has no example."""
Reason = Literal["unfamiliar", "undecided"]
"""Why an image is `unknown`: it is like no concept, or like several with nothing in common."""


@dataclass(frozen=True, kw_only=True)
class ResolvedConcept:
    """A concept with all that the ontology knows of it, inherited properties included.

    `made_up_root` says that `path` starts at a root that SIA named after the collection.
    """

    iri: str
    name: str
    label: str
    definition: str | None
    path: tuple[str, ...]
    properties: dict[str, tuple[str, ...]]
    made_up_root: bool = False

    @property
    def lineage(self) -> tuple[str, ...]:
        """The path without a made-up root, and so empty for that root itself."""
        return self.path[1:] if self.made_up_root else self.path


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """`avr` is the average rank of its nearest examples, and None if it has only a name."""

    iri: str
    name: str
    label: str
    probability: float
    avr: float | None


@dataclass(frozen=True, kw_only=True)
class NearExample:
    """An example close to the image, with its rank among all examples (1 is nearest)."""

    id: str
    iri: str
    label: str
    rank: int
    distance: float


@dataclass(frozen=True, kw_only=True)
class Rival:
    """What the image may show instead, going by a name alone.

    If it is `lacking`, it is a WordNet relative that the collection does not have.
    """

    iri: str
    label: str
    probability: float
    lacking: bool

    def __str__(self) -> str:
        return f"perhaps {self.label}" + (", which this collection lacks" if self.lacking else "")


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Why the machine answered so: the nearest examples, each descriptor's share, any rival."""

    examples: tuple[NearExample, ...] = ()
    shares: dict[str, float] = field(default_factory=dict)
    rival: Rival | None = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What is said of an image or a region. `confidence` is 0 where `concept` is None.

    `basis` goes with the machine's `match` or `broader`, and `reason` with its `unknown`.
    """

    verdict: Verdict
    confidence: float
    concept: ResolvedConcept | None
    candidates: tuple[Candidate, ...] = ()
    source: Source = "machine"
    rejected: tuple[str, ...] = ()
    basis: Basis | None = None
    reason: Reason | None = None

    @property
    def grounds(self) -> dict[str, str]:
        """`basis` and `reason` by name, where they are given."""
        given = {"basis": self.basis, "reason": self.reason}
        return {name: value for name, value in given.items() if value}


@dataclass(frozen=True, kw_only=True)
class Label(Finding):
    """One answer of a facet. In a facet of `several`, only the first label lists `candidates`."""

    facet: str
    several: bool = False


@dataclass(frozen=True, kw_only=True)
class Rejection:
    """A concept that a person has ruled out."""

    facet: str
    iri: str
    label: str


@dataclass(frozen=True, kw_only=True)
class Labelled(Finding):
    """An image or a region with its labels. Its own fields are those of the first facet's best.

    A facet of one answer has one label, even if that is `unknown`. A facet of several has one for
    each concept that is present, and so may have none. `rejected` covers every facet, and
    `rejections` says the same with each concept's facet and label.
    """

    labels: tuple[Label, ...] = ()
    rejections: tuple[Rejection, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Region(Labelled):
    """A subject in the image. `area` is the share of the image that it covers."""

    box: Box
    area: float
    drawn: bool = False


@dataclass(frozen=True, kw_only=True)
class SpatialRelation:
    """`subject` and `object` are positions in the annotation's `regions`."""

    subject: int
    relation: Literal["left of", "above", "inside"]
    object: int


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What the file says of itself. `date` is ISO 8601; `gps` is latitude, longitude.

    `keywords` are those that people embedded, each a path from its broadest term. `captions` are
    by language. `fingerprint` stays the same when only the file's metadata changes.
    """

    width: int
    height: int
    format: str = ""
    page: int = 1
    pages: int = 1
    date: str | None = None
    photographer: str | None = None
    camera: str | None = None
    gps: tuple[float, float] | None = None
    keywords: tuple[tuple[str, ...], ...] = ()
    captions: dict[str, str] = field(default_factory=dict, hash=False)
    fingerprint: str | None = None


@dataclass(frozen=True, kw_only=True)
class Template:
    """A person's description of an image (Vompras and Conrad, section 4)."""

    agents: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    place: tuple[str, ...] = ()
    activity: tuple[str, ...] = ()
    impressions: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Annotation(Labelled):
    """What SIA says about one image, or about `box` in it.

    `keywords` holds the labels of the image and its regions, most relevant first.
    `version` counts people's edits: a write that names an older one is refused. `changed` is when
    it was made, or when its labels, regions or template last changed.
    `facets` names the collection's facets. `explanation` is of the first, and `explanations` has
    those of the others by name.
    """

    id: str
    file: str
    collection: str
    revision: int
    version: int = field(default=0, compare=False)
    created: datetime
    changed: datetime | None = field(default=None, compare=False)
    metadata: Metadata
    box: Box | None = None
    regions: tuple[Region, ...] = ()
    relations: tuple[SpatialRelation, ...] = ()
    keywords: tuple[str, ...] = ()
    template: Template | None = None
    explanation: Explanation = field(default_factory=Explanation)
    facets: tuple[str, ...] = ()
    explanations: dict[str, Explanation] = field(default_factory=dict)
