"""What a change to a collection does, as a dry run shows it and as its history lists it.

Concepts are given by their labels, with their parents' where two are alike.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sia_shared.domain.intervals import Estimate

ConceptFate = Literal["added", "renamed", "moved", "merged", "removed"]
ExampleFate = Literal["added", "moved", "replaced", "removed", "missing", "left out"]


@dataclass(frozen=True, kw_only=True)
class ConceptChange:
    """`to` is the new name, the new parent, or the concept that it was merged into."""

    fate: ConceptFate
    iri: str
    concept: str
    to: str | None = None


@dataclass(frozen=True, kw_only=True)
class ExampleChange:
    """A `replaced` example's file has new content, and a `missing` one is kept without its file.

    A photo is `left out` if a person has deleted the concept of its folder.
    """

    fate: ExampleFate
    file: str
    concept: str
    to: str | None = None


@dataclass(frozen=True, kw_only=True)
class SettingChange:
    name: str
    before: Any
    after: Any


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """One facet's cross-validated accuracy, or for one of `several` its mean average precision."""

    facet: str
    before: float | None
    after: float | None
    several: bool = False


@dataclass(frozen=True, kw_only=True)
class Audited:
    """One facet's precision and recall on the `checked` photos of the audit: before, then after."""

    facet: str
    checked: int
    precision: tuple[Estimate, Estimate]
    recall: tuple[Estimate, Estimate]


@dataclass(frozen=True, kw_only=True)
class AnswerChange:
    """So many of the sampled photos would get `after` in place of `before`."""

    facet: str
    before: str
    after: str
    photos: int


@dataclass(frozen=True, kw_only=True)
class AnswerChanges:
    """Of the `stored` annotations, `sampled` were tried, and `changed` of those would change.

    The `untold` among the sampled must be described again before they have an answer. `changes`
    has the commonest first.
    """

    stored: int
    sampled: int
    changed: int
    untold: int
    changes: tuple[AnswerChange, ...]


@dataclass(frozen=True, kw_only=True)
class ChangeReport:
    """What a change did, or in a dry run would do.

    `concepts` and `examples` list the first few of each fate, and the counts have them all.
    """

    action: str
    dry_run: bool = False
    revision: int | None = None
    """The revision that it made, unless it was a dry run or changed nothing."""
    undo: int | None = None
    """The revision to roll back to, to undo it."""
    concepts: tuple[ConceptChange, ...] = ()
    concept_counts: dict[ConceptFate, int] = field(default_factory=dict)
    examples: tuple[ExampleChange, ...] = ()
    example_counts: dict[ExampleFate, int] = field(default_factory=dict)
    joined: dict[str, str] = field(default_factory=dict)
    """New folders, each with the known one that it was taken to mean, or "" for the top."""
    new_vocabulary: bool = False
    lost: dict[str, int] = field(default_factory=dict)
    """How many concepts lose each property, their `definition` or their `synonyms`."""
    settings: tuple[SettingChange, ...] = ()
    accuracy: tuple[Accuracy, ...] = ()
    audited: tuple[Audited, ...] = ()
    answers: AnswerChanges | None = None
    """In a dry run only, like `expiring`."""
    expiring: int = 0
    """How many annotations are older than a new `retention_days`."""

    @property
    def changes_anything(self) -> bool:
        examples = self.example_counts.keys() - {"missing", "left out"}
        return bool(self.concept_counts or examples or self.new_vocabulary or self.settings)


@dataclass(frozen=True, kw_only=True)
class HistoryEntry:
    """A revision that the collection can be rolled back to, and the change that made it."""

    revision: int
    made: datetime
    change: ChangeReport
