"""What an evaluation on labelled photos finds.

Concepts are IRIs. Rates lie between 0 and 1, and are None where there was nothing to count.
"""

from dataclasses import dataclass, field

from sia_shared.domain.annotation import Verdict
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.taxonomy import ONLY_FACET
from sia_shared.wire.reports import Confusion, TreeNode


@dataclass(frozen=True, kw_only=True)
class VerdictFigures:
    """`coverage` is the share of queries so answered. `precision` counts strangers too."""

    count: int
    coverage: float
    precision: float | None


@dataclass(frozen=True, kw_only=True)
class ReliabilityBin:
    """The first candidates whose probability is between `low` and `high`."""

    low: float
    high: float
    count: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class ConceptFigures:
    """`matched` is the share of its queries that got any `match`, and `recall` that got its own.

    `precision` is of all matches to it. Only a facet of several has an `average_precision`.
    """

    concept: str
    label: str
    queries: int
    top1: float
    matched: float
    precision: float | None
    recall: float = 0.0
    average_precision: float | None = None


@dataclass(frozen=True, kw_only=True)
class Curve:
    """Mean precision and recall of the nearest 1, 2, ... examples."""

    name: str
    precision: tuple[float, ...]
    recall: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Experiments:
    """The thesis's method as written, with none of our changes, and its figures.

    `descriptors` is figure 4.2, `tree` 4.3, `normalizations` 4.4 and `votes` 4.9: by method, the
    share of queries whose concept came first, second and third. `top1` is AVR's first.
    """

    top1: float
    descriptors: tuple[Curve, ...]
    tree: tuple[TreeNode, ...]
    tree_score: float | None
    weights: dict[str, float]
    normalizations: tuple[Curve, ...]
    votes: dict[str, tuple[float, ...]]


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """How a facet answers labelled photos. The first facet's has all of them in `facets`.

    `queries` show one of its concepts, and `strangers` do not. `precision` is over the `match` and
    `broader` answers to both, the root left out. `recall` is the share of the queries' concepts
    that were matched. `stranger_verdicts` has the share of strangers given each verdict, and
    `stranger_matches` how many were wrongly matched to each concept. Photos that are `examples`
    already, or `unlabelled` in this facet, count nowhere else. `labels` tell the concepts apart.
    """

    profile: Profile
    queries: int
    top1: float | None
    top3: float | None
    precision: float | None
    verdicts: dict[Verdict, VerdictFigures]
    calibration_error: float | None
    reliability: tuple[ReliabilityBin, ...]
    concepts: tuple[ConceptFigures, ...]
    confused: tuple[Confusion, ...]
    strangers: int
    stranger_verdicts: dict[Verdict, float]
    experiments: Experiments | None = None
    facet: str = ONLY_FACET
    several: bool = False
    recall: float | None = None
    mean_average_precision: float | None = None
    stranger_matches: dict[str, int] = field(default_factory=dict)
    examples: int = 0
    unlabelled: int = 0
    labels: dict[str, str] = field(default_factory=dict)
    facets: dict[str, "Evaluation"] = field(default_factory=dict)
