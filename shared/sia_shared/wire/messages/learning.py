"""The messages that teach a collection, or measure it."""

from msgspec import Struct

from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import Image, StoredExample
from sia_shared.wire.api import NewConcept, Progress, Trial
from sia_shared.wire.messages.base import Message
from sia_shared.wire.semantics import VocabularyReport


class DescribeExample(Message, frozen=True):
    queue = "extract"
    example: StoredExample
    profile: Profile
    again: bool = False
    """Set for one that is stored already, and must stay gone if it has been removed."""
    models: tuple[str, ...] = ()
    """The descriptors that it needs beyond the profile's."""
    others: tuple[StoredExample, ...] = ()
    """The examples that the same image gives of further concepts."""


class CompleteExamples(Message, frozen=True):
    """Add the descriptors that feedback's examples lack, then answer `echoing` again, if given."""

    queue = "extract"
    ids: tuple[str, ...]
    echoing: str | None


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


class Compiled(Struct, frozen=True):
    """A taxonomy and a new vocabulary, as blobs, and the digest of the taxonomy they build on."""

    taxonomy: str
    replaces: str | None
    vocabulary: str | None
    report: VocabularyReport


class FitCollection(Message, frozen=True):
    """Fit the examples. `compiled` brings a new taxonomy to publish together with the result."""

    queue = "fit"
    profile: Profile | None = None
    compiled: Compiled | None = None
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
