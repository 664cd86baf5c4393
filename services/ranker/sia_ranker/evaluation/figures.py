"""One facet's figures, from its answers to labelled photos."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from sklearn.metrics import average_precision_score

from sia_ranker.answering.thresholds import matches
from sia_ranker.evaluation.truth import Truth
from sia_ranker.fitting.findings import confusions, rate
from sia_shared.domain.annotation import Verdict
from sia_shared.domain.answer import Answer
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.names import told_apart
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.wire.evaluation import ConceptFigures, Evaluation, ReliabilityBin, VerdictFigures

BINS = 10
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class _Outcome:
    answer: Answer
    truth: Truth

    @property
    def matched(self) -> list[str]:
        return [vote.concept for vote in matches(self.answer)]

    def within(self, places: int) -> bool:
        return any(vote.concept in self.truth.concepts for vote in self.answer.votes[:places])


def figures(
    answers: Sequence[Answer], truths: Sequence[Truth], branch: Taxonomy, profile: Profile
) -> Evaluation:
    """Every precision counts the answers to strangers too. `branch` is the facet's taxonomy."""
    every = [_Outcome(*pair) for pair in zip(answers, truths, strict=True)]
    own = [outcome for outcome in every if outcome.truth.concepts]
    strangers = [outcome for outcome in every if not outcome.truth.concepts]
    [facet] = branch.facets
    bins = reliability(list(_claims(every, facet.several)))
    confused = confusions(_mistaken(own, facet.several))
    taken_for = Counter(i for o in strangers for i in o.matched if i not in o.truth.lineage)
    names = told_apart({iri: each for iri, each in branch.concepts.items() if not each.retired})
    shown = {iri for outcome in own for iri in outcome.truth.concepts}
    named = {*shown, *taken_for, *(each.taken_for for each in confused)}
    return Evaluation(
        profile=profile,
        facet=facet.name,
        several=facet.several,
        queries=len(own),
        top1=rate([outcome.within(1) for outcome in own]),
        top3=rate([outcome.within(3) for outcome in own]),
        precision=_precision(every, branch),
        recall=rate([iri in o.matched for o in own for iri in o.truth.concepts]),
        verdicts={verdict: _by_verdict(verdict, every, len(own), branch) for verdict in VERDICTS},
        calibration_error=calibration_error(bins),
        reliability=bins,
        concepts=_by_concept(every, branch),
        confused=confused,
        strangers=len(strangers),
        stranger_verdicts={
            v: rate([each.answer.verdict == v for each in strangers]) or 0.0 for v in VERDICTS
        },
        stranger_matches=dict(taken_for.most_common()),
        labels={iri: names.get(iri) or branch.concepts[iri].label for iri in sorted(named)},
    )


def with_rankings(
    found: Evaluation, chances: Sequence[Mapping[str, float]], truths: Sequence[Truth]
) -> Evaluation:
    """With each concept's average precision, from every concept's probability for each photo."""
    scores = [
        float(
            average_precision_score(
                [each.concept in truth.lineage for truth in truths],
                [chance.get(each.concept, 0) for chance in chances],
            )
        )
        for each in found.concepts
    ]
    ranked = zip(found.concepts, scores, strict=True)
    concepts = tuple(replace(each, average_precision=round(score, 4)) for each, score in ranked)
    return replace(found, concepts=concepts, mean_average_precision=rate(np.array(scores)))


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


def _claims(outcomes: Sequence[_Outcome], several: bool) -> Iterator[tuple[float, bool]]:
    """The probability of each first candidate, and of each further label, and whether it was right.

    An `unknown` for a stranger claims nothing: its candidates assume that it is no stranger.
    """
    for outcome in outcomes:
        answer, truth = outcome.answer, outcome.truth
        if truth.concepts or answer.concept:
            for vote in answer.present or answer.votes[:1]:
                yield (
                    vote.probability,
                    vote.concept in (truth.lineage if several else truth.concepts),
                )


def _mistaken(own: Sequence[_Outcome], several: bool) -> Iterator[tuple[str, str]]:
    """A true concept and the first candidate; among several, one missed and one wrongly given."""
    for outcome in own:
        truth, given = outcome.truth, outcome.matched
        if several:
            wrong = [iri for iri in given if iri not in truth.lineage]
            yield from ((i, each) for i in truth.concepts if i not in given for each in wrong)
        elif outcome.answer.votes and not outcome.within(1):
            yield truth.concepts[0], outcome.answer.votes[0].concept


def _precision(outcomes: Sequence[_Outcome], branch: Taxonomy) -> float | None:
    given = ((iri, o.truth) for o in outcomes for iri in o.matched or [o.answer.concept or ""])
    return rate([iri in truth.lineage for iri, truth in given if iri not in ("", branch.root)])


def _by_verdict(
    verdict: Verdict, outcomes: Sequence[_Outcome], queries: int, branch: Taxonomy
) -> VerdictFigures:
    given = [outcome for outcome in outcomes if outcome.answer.verdict == verdict]
    count = sum(bool(outcome.truth.concepts) for outcome in given)
    coverage = round(count / max(queries, 1), 4)
    return VerdictFigures(count=count, coverage=coverage, precision=_precision(given, branch))


def _by_concept(outcomes: Sequence[_Outcome], branch: Taxonomy) -> tuple[ConceptFigures, ...]:
    showing, right = defaultdict(list), defaultdict(list)
    for outcome in outcomes:
        for iri in outcome.truth.concepts:
            showing[iri].append(outcome)
        for iri in outcome.matched:
            right[iri].append(iri in outcome.truth.lineage)
    return tuple(
        ConceptFigures(
            concept=iri,
            label=branch.concepts[iri].label,
            queries=len(own),
            top1=rate([iri in [v.concept for v in o.answer.votes[:1]] for o in own]) or 0.0,
            matched=rate([outcome.answer.verdict == "match" for outcome in own]) or 0.0,
            precision=rate(right[iri]),
            recall=rate([iri in outcome.matched for outcome in own]) or 0.0,
        )
        for iri, own in sorted(showing.items())
    )
