"""The messages that teach a collection, or measure it."""

from msgspec import Struct

from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import Image, StoredExample
from sia_shared.wire.api import NewConcept, Progress, Trial
from sia_shared.wire.messages.base import Message


class DescribeExample(Message, frozen=True):
    queue = "extract"
    example: StoredExample
    profile: Profile
    models: tuple[str, ...] = ()
    """The descriptors that it needs beyond the profile's."""
    others: tuple[StoredExample, ...] = ()
    """The examples that the same image gives of further concepts."""


class DescribePhoto(Message, frozen=True):
    """Describe a photo as an example, and keep it for a change that is to come."""

    queue = "extract"
    file: str
    image: Image
    profile: Profile
    models: tuple[str, ...]


class DescribeAgain(Message, frozen=True):
    """Add the descriptors that a fit needs to stored examples, which are all of one photo."""

    queue = "extract"
    ids: tuple[str, ...]
    profile: Profile
    models: tuple[str, ...]


class CompleteExamples(Message, frozen=True):
    """Add the descriptors that feedback's examples lack, then answer `echoing` again, if given."""

    queue = "extract"
    ids: tuple[str, ...]
    echoing: str | None


class CompileTaxonomy(Message, frozen=True):
    """Plan a change: the examples that it leaves, and the taxonomy that is built from them."""

    queue = "compile"
    profile: Profile | None = None
    vocabulary: str | None = None
    """The blob of a new one."""
    change: str | None = None
    """The blob of a `Change`."""
    dry_run: bool = False
    keep: bool = False
    """Whether a dry run leaves the photos that were sent, for the change itself."""


class CheckVocabulary(Message, frozen=True):
    """Read a vocabulary's blob, only to fail if it cannot be read."""

    queue = "compile"
    vocabulary: str
    language: str
    columns: dict[str, str]


class PlanRollback(Message, frozen=True):
    """Plan the way back to a revision, or else to before the last change."""

    queue = "compile"
    revision: int | None = None
    dry_run: bool = False


class NameConcept(Message, frozen=True):
    queue = "compile"
    concept: NewConcept


class Planned(Struct, frozen=True):
    """The blob of a `Plan`, and what to do again if the collection has changed since."""

    plan: str
    asked: CompileTaxonomy | PlanRollback


class FitCollection(Message, frozen=True):
    """Fit the examples. With `planned`, fit what a change leaves, and then show or publish that."""

    queue = "fit"
    planned: Planned | None = None
    background: bool = False
    """Set on a refit after feedback, which has nothing to do if another got there first."""
    awaiting: tuple[str, ...] = ()
    """Jobs that are describing examples again."""
    completing: bool = False
    """Set once jobs have been opened to add the descriptors that audited photos lack."""
    models: tuple[str, ...] | None = None
    """The descriptors of the operator's own models, once they have been looked up."""
    patient: bool = False
    """Waits until all names are encoded, however many there are."""


class FindOwnModels(Message, frozen=True):
    """Try the operator's models of these names, and tell the fit which descriptors they give."""

    queue = "prepare"
    names: tuple[str, ...]
    fit: FitCollection


class EncodeNames(Message, frozen=True):
    """Encode and keep texts, a few a step, then go on with the fit that needs them."""

    queue = "prepare"
    texts: tuple[str, ...]
    progress: Progress
    fit: FitCollection


class DescribeImage(Message, frozen=True):
    """Compute vectors and keep nothing but the job's result."""

    queue = "extract"
    image: Image
    profile: Profile
    models: tuple[str, ...] = ()


class EvaluateCollection(Message, frozen=True):
    queue = "fit"
    trials: tuple[Trial, ...]
    experiments: bool


class DiscoverConcepts(Message, frozen=True):
    queue = "fit"
    facet: str | None = None
