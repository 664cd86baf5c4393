"""What a collection can be told about fitting, and what fitting finds.

Concepts are IRIs. Rates lie between 0 and 1, and are None where there was nothing to count.
"""

from dataclasses import dataclass, field

from sia_shared.domain.descriptors import PROFILES, SUBJECT, Profile, plain_name
from sia_shared.errors import BadInput


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """`precision` is the share of answers that should be right.

    `factors` multiply the learned weights, by descriptor: 0 silences one, above 1 strengthens it.
    `models` are the descriptors of the operator's own models, which join the profile's.
    With `subject`, so do the colour descriptors of the subject, under the same factors.
    """

    profile: Profile = "fast"
    precision: float = 0.95
    factors: dict[str, float] = field(default_factory=dict)
    models: tuple[str, ...] = ()
    subject: bool = False

    def __post_init__(self) -> None:
        names = [plain_name(name) for name in self.descriptors]
        if not 0 < self.precision < 1:
            raise BadInput(f"precision must lie between 0 and 1, not {self.precision}")
        for name, factor in self.factors.items():
            if name not in names:
                raise BadInput(f"{self.profile} has no descriptor {name!r}: {', '.join(names)}")
            if not 0 <= factor <= 1000:
                raise BadInput(f"the factor of {name} must lie between 0 and 1000, not {factor}")
        if not self.audible:
            raise BadInput("the factors silence every descriptor")

    @property
    def descriptors(self) -> tuple[str, ...]:
        return (*PROFILES[self.profile], *self.extras)

    @property
    def extras(self) -> tuple[str, ...]:
        """The descriptors beyond the profile's."""
        return (*self.models, *(SUBJECT if self.subject else ()))

    @property
    def audible(self) -> tuple[str, ...]:
        """The descriptors that are not silenced."""
        return tuple(name for name in self.descriptors if self.factor(name))

    def factor(self, descriptor: str) -> float:
        return self.factors.get(SUBJECT.get(descriptor) or plain_name(descriptor), 1)


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """`count` images of `concept` had `taken_for` as their first candidate."""

    concept: str
    taken_for: str
    count: int


@dataclass(frozen=True, kw_only=True)
class ExampleRef:
    id: str
    file: str
    concept: str


@dataclass(frozen=True, kw_only=True)
class Suspect:
    """An example that, held out, is confidently taken for another concept."""

    example: ExampleRef
    looks_like: str
    probability: float


@dataclass(frozen=True, kw_only=True)
class Duplicate:
    """Two examples that are the same photo, or nearly."""

    first: ExampleRef
    second: ExampleRef


@dataclass(frozen=True, kw_only=True)
class WeakConcept:
    """A concept of a facet of several whose held-out photos are hard to tell from the others."""

    concept: str
    examples: int
    average_precision: float


@dataclass(frozen=True, kw_only=True)
class SeveralReport:
    """How a facet of several labels its own `photos` when each is held out.

    A label is given from a probability of `threshold`, or more if its concept proved unreliable.
    `precision` is the share of the labels from `threshold` up that their photos list, and `recall`
    the share of the listed keywords that were found. `completeness` is the highest share of the
    concepts present that the lists can be taken to hold, and `likely_precision` allows for the
    rest. `overlooked` are photos that seem to lack a keyword.
    `distrusted` counts the concepts whose names do not describe their examples.
    """

    photos: int
    threshold: float
    precision: float | None
    likely_precision: float | None
    recall: float | None
    mean_average_precision: float | None
    completeness: float | None
    weak: tuple[WeakConcept, ...]
    overlooked: tuple[Suspect, ...]
    distrusted: int


@dataclass(frozen=True, kw_only=True)
class FitReport:
    """What fitting found. Each list holds the worst few cases at most.

    `accuracy` is over the `held_out` examples whose concept has another. `tree_score` is the
    tree's stratified cross-validation score on pairs. `subspaces` says whether the prototypes'
    feature weights take part. `conflicts` are duplicates filed under two concepts.

    `named` counts the concepts that have only a name, and `rivals` their relatives from WordNet.
    `name_weight` is 0 if names do not help the examples. `name_accuracy` is the share of examples
    that their own concept's name fits best. `second_looks` is the share of uploads expected to
    need one, in a profile that has it. `rarity_weight` is above 0 if concepts with fewer examples
    are taken to be less likely.

    A facet of several has its figures in `several`, in place of `accuracy`.
    """

    profile: Profile
    concepts: int
    examples: int
    negatives: int
    held_out: int
    accuracy: float | None
    descriptor_accuracy: dict[str, float]
    weights: dict[str, float]
    tree_score: float | None
    subspaces: bool
    confused: tuple[Confusion, ...]
    mislabelled: tuple[Suspect, ...]
    duplicates: tuple[Duplicate, ...]
    conflicts: tuple[Duplicate, ...]
    named: int = 0
    rivals: int = 0
    name_weight: float = 0.0
    name_accuracy: float | None = None
    second_looks: float | None = None
    rarity_weight: float = 0.0
    several: SeveralReport | None = None


@dataclass(frozen=True, kw_only=True)
class TreeNode:
    """A test `distance <= threshold`, or a leaf if `descriptor` is None.

    `near` and `far` are the positions of its children in the tree, whose root comes first.
    """

    depth: int
    pairs: int
    similar: float
    descriptor: str | None = None
    threshold: float | None = None
    near: int | None = None
    far: int | None = None
