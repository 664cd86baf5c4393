"""A change that has been worked out in full, and is waiting to be fitted."""

from dataclasses import replace

from msgspec import Struct

from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.wire.api import CollectionSettings
from sia_shared.wire.history import ChangeReport
from sia_shared.wire.semantics import VocabularyReport


class State(Struct, frozen=True):
    """What a collection has been taught. The same state always gives the same fit."""

    profile: Profile
    settings: CollectionSettings
    taxonomy: Taxonomy
    examples: list[StoredExample]
    report: VocabularyReport | None


def keeping(settings: CollectionSettings, present: CollectionSettings) -> CollectionSettings:
    """With the present say on what is kept, which applies at once and is never rolled back."""
    return replace(settings, retention_days=present.retention_days, keep_gps=present.keep_gps)


class Lesson(Struct, frozen=True, array_like=True):
    """What one correction teaches. `photo` is its image's key."""

    photo: str
    concept: str | None
    negative: bool

    @staticmethod
    def of(example: StoredExample) -> "Lesson":
        photo = example.image.key if example.image else example.id
        return Lesson(photo, example.concept, example.negative)


class Relabelling(Struct, frozen=True):
    """A correction whose example, with this id, was moved to another concept."""

    id: str
    before: Lesson
    after: Lesson


class Corrections(Struct, frozen=True):
    """What a change did, in this order, to the examples that corrections gave."""

    restored: list[Lesson] = []
    relabelled: list[Relabelling] = []
    forgotten: list[Lesson] = []


class Basis(Struct, frozen=True):
    """What a plan builds on: the taxonomy's digest, and the last revision in the history."""

    taxonomy: str | None
    revision: int | None


class Plan(Struct, frozen=True, kw_only=True):
    """The state that a change leads to, and what must be written to get there."""

    basis: Basis
    state: State
    change: ChangeReport
    put: list[StoredExample]
    removed: list[str]
    corrections: Corrections = Corrections()
    vocabulary: str | None
    """The blob of the new vocabulary, if `change` has one. Without it, there is to be none."""
    settings: list[str]
    """The names of those that change."""
    spare: list[str] = []
    """The examples that were stored for this change alone."""
    unrecorded: State | None
    """The state before, if the history lacks it."""
    recorded: bool
    """Whether the change gets a place in the history."""
    back: int | None
    """The revision that a rollback from the new state leads to."""

    def applied_to(self, examples: list[StoredExample]) -> list[StoredExample]:
        """The examples after the change, in order of file."""
        changed = {*self.removed, *(each.id for each in self.put)}
        after = [*(each for each in examples if each.id not in changed), *self.put]
        return sorted(after, key=lambda each: (each.file, each.id))
