"""An audit: the photos to check, what a person says of them, and what that shows.

Concepts are IRIs, and facets are known by name. docs/audit.md explains the figures.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from annotated_types import Len

from sia_shared.domain.annotation import Box
from sia_shared.domain.intervals import Estimate

MOST_AUDITED = 5000
"""The photos of one audit. Each fit answers them all."""

Words = Annotated[str, Len(1, 4096)]
Result = Literal["certified", "likely", "missed", "too few"]
"""The precision's interval lies above the aim; or the aim is likelier met than not; or it is not;
or there are too few matches to say."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """A facet to check, which takes one concept or `several`, from those below `root`."""

    facet: str
    root: str
    several: bool


@dataclass(frozen=True, kw_only=True)
class AuditedPhoto:
    """A photo of the sample, by its annotation's id. It never tells what the machine answered.

    `concepts` has the facets that were checked, with no concept for "none of these". An `open`
    photo is still to be checked, or to be checked again since concepts were added.
    """

    id: str
    file: str
    page: int
    box: Box | None
    concepts: dict[str, tuple[str, ...]]
    open: bool


@dataclass(frozen=True, kw_only=True)
class Audit:
    """The photos that have been drawn, in random order. There are none before the first draw."""

    questions: tuple[Question, ...]
    photos: tuple[AuditedPhoto, ...]


@dataclass(frozen=True, kw_only=True)
class Check:
    """What a person sees in a drawn photo: by facet, names, paths or IRIs of concepts.

    An empty list, or the word `none`, is "none of these". Null takes a facet's check back. A facet
    that is left out stays as it was.
    """

    id: Words
    concepts: dict[Words, Annotated[tuple[Words, ...], Len(0, 500)] | None]


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Precision is `right` of the `matches`. Recall is `found` of the true labels `shown`."""

    matches: int = 0
    right: int = 0
    shown: int = 0
    found: int = 0
    precision: Estimate = field(default_factory=Estimate)
    recall: Estimate = field(default_factory=Estimate)


@dataclass(frozen=True, kw_only=True)
class AuditedConcept(Figures):
    concept: str
    label: str


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """`count` photos of `concept`, or with None of none of ours, were matched as `taken_for`.

    `stopped` of them no longer are, since the thresholds were tightened.
    """

    concept: str | None
    label: str
    taken_for: str
    taken_for_label: str
    count: int
    stopped: int


@dataclass(frozen=True, kw_only=True)
class FacetAudit(Figures):
    """How one facet's matches fare on the `checked` photos, with its thresholds as they stand.

    If the audit has tightened them, `untightened` has the figures without that. `unaudited` labels
    the concepts that were added after the checking, which the figures leave out.
    """

    facet: str
    several: bool
    checked: int
    aim: float
    result: Result
    untightened: Figures | None
    concepts: tuple[AuditedConcept, ...]
    confused: tuple[Mistake, ...]
    unaudited: tuple[str, ...]
    sentence: str = ""


@dataclass(frozen=True, kw_only=True)
class AuditReport(FacetAudit):
    """The first facet's figures, and all of them in `facets`.

    `drawn` photos were drawn at the time `drawn_at`, when the collection had `photos`. Of those
    checked, `held_out` have become examples, and were scored by a model fitted without them.
    """

    drawn: int
    drawn_at: datetime
    photos: int
    held_out: int
    facets: dict[str, FacetAudit]
