"""Measuring a model on labelled queries. Nothing is stored and nothing is learned."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from sia_ranker.answering.model import Model
from sia_ranker.evaluation.experiments import run_experiments
from sia_ranker.fitting.findings import confusions, rate
from sia_ranker.index.examples import Example
from sia_shared.domain.annotation import Verdict
from sia_shared.domain.answer import Answer
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors
from sia_shared.wire.reports import ConceptFigures, Evaluation, ReliabilityBin, VerdictFigures

BINS = 10
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class _Outcome:
    """`lineage` is the true concept with its ancestors: to name any of them is to be right."""

    answer: Answer
    lineage: list[str]

    @property
    def right(self) -> bool:
        return self.answer.concept in self.lineage

    def within(self, places: int) -> bool:
        return any(vote.concept == self.lineage[0] for vote in self.answer.votes[:places])


def evaluate(
    model: Model,
    examples: Sequence[Example],
    queries: Sequence[tuple[Vectors, str | None]],
    taxonomy: Taxonomy,
    *,
    experiments: bool,
) -> Evaluation:
    """Each query comes with its concept, or None if it shows none of the collection's."""
    answers = model.answer([image for image, _ in queries], taxonomy)
    answered = [(answer, truth) for answer, (_, truth) in zip(answers, queries, strict=True)]
    own = [_Outcome(a, taxonomy.ancestors(truth)) for a, truth in answered if truth is not None]
    strangers = [answer.verdict for answer, truth in answered if truth is None]
    voted = [outcome for outcome in own if outcome.answer.votes]
    bins = reliability([(o.answer.votes[0].probability, o.within(1)) for o in voted])

    positives = [example for example in examples if not example.negative]
    taught = {example.concept for example in positives}
    fair = [(image, truth) for image, truth in queries if truth is not None and truth in taught]
    names = model.descriptors
    return Evaluation(
        profile=model.profile,
        queries=len(own),
        top1=rate([outcome.within(1) for outcome in own]),
        top3=rate([outcome.within(3) for outcome in own]),
        precision=_precision(own, taxonomy),
        verdicts={verdict: _by_verdict(verdict, own, taxonomy) for verdict in VERDICTS},
        calibration_error=calibration_error(bins),
        reliability=bins,
        concepts=_by_concept(own, taxonomy),
        confused=confusions((o.lineage[0], o.answer.votes[0].concept) for o in voted),
        strangers=len(strangers),
        stranger_verdicts={v: rate([each == v for each in strangers]) or 0.0 for v in VERDICTS},
        experiments=run_experiments(names, positives, fair) if experiments and fair else None,
    )


def reliability(claims: Sequence[tuple[float, bool]]) -> tuple[ReliabilityBin, ...]:
    """Claimed probabilities, and whether they came true, in bins of equal width."""
    binned = defaultdict(list)
    for claim in claims:
        binned[min(int(claim[0] * BINS), BINS - 1)].append(claim)
    bins = []
    for at, members in sorted(binned.items()):
        confidence, accuracy = np.mean(members, axis=0).round(4).tolist()
        bins.append(
            ReliabilityBin(
                low=at / BINS,
                high=(at + 1) / BINS,
                count=len(members),
                confidence=confidence,
                accuracy=accuracy,
            )
        )
    return tuple(bins)


def calibration_error(bins: Sequence[ReliabilityBin]) -> float | None:
    """The expected gap between confidence and accuracy."""
    gaps = sum(each.count * abs(each.confidence - each.accuracy) for each in bins)
    return round(gaps / sum(each.count for each in bins), 4) if bins else None


def _precision(outcomes: Sequence[_Outcome], taxonomy: Taxonomy) -> float | None:
    return rate([o.right for o in outcomes if o.answer.concept not in (None, taxonomy.root)])


def _by_verdict(verdict: Verdict, own: Sequence[_Outcome], taxonomy: Taxonomy) -> VerdictFigures:
    given = [outcome for outcome in own if outcome.answer.verdict == verdict]
    return VerdictFigures(
        count=len(given),
        coverage=round(len(given) / max(len(own), 1), 4),
        precision=_precision(given, taxonomy),
    )


def _by_concept(own: Sequence[_Outcome], taxonomy: Taxonomy) -> tuple[ConceptFigures, ...]:
    showing, matched = defaultdict(list), defaultdict(list)
    for outcome in own:
        showing[outcome.lineage[0]].append(outcome)
        if outcome.answer.verdict == "match":
            matched[outcome.answer.concept].append(outcome.right)
    return tuple(
        ConceptFigures(
            concept=iri,
            label=taxonomy.concepts[iri].label,
            queries=len(outcomes),
            top1=rate([o.within(1) for o in outcomes]) or 0.0,
            matched=rate([o.answer.verdict == "match" for o in outcomes]) or 0.0,
            precision=rate(matched[iri]),
        )
        for iri, outcomes in sorted(showing.items())
    )
