"""What the annotator reports: how a vocabulary was read, completions and suggestions."""

from dataclasses import dataclass
from typing import Literal

from sia_shared.domain.annotation import Template

TemplateField = Literal[
    "agents", "objects", "relations", "time", "place", "activity", "impressions"
]
Origin = Literal["concept", "regions", "metadata", "similar images", "concept space"]


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A concept that a folder might mean. An override that gives `id` picks it."""

    id: str
    label: str
    path: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class WordNetMatch:
    """The sense taken for a folder. A `guess` rests on a near spelling or a choice of senses."""

    folder: str
    id: str
    label: str
    definition: str
    guess: bool


@dataclass(frozen=True, kw_only=True)
class FolderProblem:
    """`folder` is a path with `/` between its names, as an override spells it."""

    folder: str
    candidates: tuple[Choice, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RemovedConcept:
    iri: str
    label: str
    replaced_by: str | None = None


@dataclass(frozen=True, kw_only=True)
class VocabularyReport:
    """An `unmatched` folder became a new concept. An `ambiguous` one waits for an override."""

    concepts: int
    root: str
    """The root's label."""
    wordnet: tuple[WordNetMatch, ...] = ()
    unmatched: tuple[FolderProblem, ...] = ()
    ambiguous: tuple[FolderProblem, ...] = ()
    removed: tuple[RemovedConcept, ...] = ()
    notes: tuple[str, ...] = ()
    """How the file was read: which column plays which part, and what was left out or made up."""
    facets: tuple[str, ...] = ()
    """Which facet took the concepts that no other has, and what is in no facet."""


@dataclass(frozen=True, kw_only=True)
class Completion:
    """A WordNet word in one of its senses. Only verbs have `causes` and `entails`."""

    word: str
    gloss: str
    synonyms: tuple[str, ...] = ()
    is_a: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    entails: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """Words that the machine proposes for a field. `score` is in 0..1."""

    field: TemplateField
    text: str
    origin: Origin
    score: float


@dataclass(frozen=True, kw_only=True)
class Suggestions:
    """An image's template: what a person has `written`, and apart from it what is `suggested`.

    `fields` is the concept's layout: every field, those most used for the concept first.
    `version` is the annotation's.
    """

    concept: str | None
    fields: tuple[TemplateField, ...]
    written: Template
    version: int = 0
    suggested: tuple[Suggestion, ...]


@dataclass(frozen=True, kw_only=True)
class Link:
    """A weighted link of the concept space, from one concept to another. `weight` is in 0..1."""

    iri: str
    label: str
    relation: Literal["broader", "narrower", "sibling", "appears with"]
    weight: float
