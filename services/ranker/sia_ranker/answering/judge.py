"""Answers one image: the vote, the probabilities, the verdict and its explanation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sia_ranker.answering.calibration import Calibration, familiarity, sureness
from sia_ranker.answering.chances import Chances, Outsiders, Vouched
from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.answering.overrule import RULED_OUT, overruled
from sia_ranker.answering.vote import average_retrieval_rank
from sia_ranker.index.index import Comparison, Index
from sia_ranker.index.metric import Metric
from sia_ranker.names.wording import Wording
from sia_ranker.space.distances import Array
from sia_ranker.space.features import features, plain
from sia_shared.domain.annotation import Reason, Rival, Verdict
from sia_shared.domain.answer import Answer, Neighbour, Vote
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.records import UNANSWERED
from sia_shared.domain.vectors import Vectors

SHOWN = 5
MENTIONED = 0.05
"""The probability from which a rival is named."""
UNFAMILIAR = 0.3
"""An image unlike the examples is `unknown` if names leave "none of these" this likely."""

Known = dict[tuple[str, bool], Comparison]
"""One image's comparisons with one index, by descriptor and by whether subspaces take part."""


@dataclass(frozen=True)
class _Ballot:
    """The vote of the examples. `labels` start at the winner, and `distances` ascend.

    `cosine` is to the nearest prototype, and `misfit` by the winner's name, if that is trusted.
    The explanation is worked out only for a ballot that becomes an answer.
    """

    labels: Array
    avr: Array
    distances: Array
    probabilities: Array
    cosine: float
    misfit: float | None
    neighbours: Callable[[], tuple[Neighbour, ...]]
    shares: Callable[[], dict[str, float]]


@dataclass(frozen=True)
class Judge:
    """One look at images. Without `outsiders` it knows no names, and goes by examples alone."""

    index: Index
    hierarchy: Hierarchy
    metric: Metric
    limits: Calibration
    outsiders: Outsiders | None = None

    def answer(self, query: Vectors, known: Known | None = None) -> Answer:
        """`known` has the comparisons that another look at this image has made already."""
        image = features(NAMING, plain(NAMING, [query]))[0] if self.outsiders else np.empty(0)
        return self._decide(*self._vote(query, image, known or {}), image)

    def sure_match(self, query: Vectors, least_sureness: float, known: Known) -> Answer | None:
        """The answer without names, if it is a `match` this sure. Its comparisons go in `known`."""
        ballot, rejected = self._vote(query, image := np.empty(0), known)
        if ballot is None or float(sureness(ballot.distances)) < least_sureness:
            return None
        answer = self._decide(ballot, rejected, image)
        return answer if answer.verdict == "match" else None

    def _decide(self, ballot: _Ballot | None, rejected: set[str], image: Array) -> Answer:
        chances, unfamiliar = self._chances(ballot, image, rejected)
        votes = self._votes(ballot, chances)
        if not votes:
            return UNANSWERED

        by_name = votes[0].avr is None
        if ballot is None or by_name:
            fitting, familiar = True, 1 - chances.none - _total(chances.rivals)
        else:
            familiar = familiarity(ballot.cosine, max(float(ballot.distances[0]), 0))
            fitting = self.limits.is_familiar(familiar, ballot.misfit)
            familiar -= ballot.misfit or 0

        verdict: Verdict = "unknown"
        concept, confidence = None, 0.0
        if not unfamiliar and fitting and self._is_likely(votes[0], chances):
            verdict, concept, confidence = "match", votes[0].concept, votes[0].probability
        elif not unfamiliar and (broader := self._broader(votes, chances)):
            verdict, (concept, confidence) = "broader", broader
        rival = None if verdict == "match" else _rival(votes[0], chances)
        undecided = not unfamiliar and fitting and not (rival and rival.lacking)
        reason: Reason = "undecided" if verdict == "unknown" and undecided else "unfamiliar"
        priority = _priority(votes)
        if verdict == "unknown" and not undecided:
            # It has already said "none of these"; its candidates say which, if that is wrong.
            votes = self._votes(ballot, _among_concepts(chances))
        return Answer(
            verdict,
            concept,
            round(confidence, 4),
            tuple(Vote(v.concept, round(v.probability, 4), v.avr) for v in votes[:SHOWN]),
            ballot.neighbours() if ballot else (),
            ballot.shares() if ballot and not by_name else {"name": 1.0},
            priority=priority,
            familiarity=round(familiar, 4),
            reason=reason,
            rival=rival,
        )

    def _vote(self, query: Vectors, image: Array, known: Known) -> tuple[_Ballot | None, set[str]]:
        """The ballot if there are examples, and the concepts that feedback rules out.

        With no examples to measure its reach by, a rejection holds for near copies alone.
        """
        index, metric, labels = self.index, self.metric, self.index.examples.labels
        if not index.concepts:
            return None, set()
        for name in metric.weights:
            if (key := (name, metric.subspaces)) not in known:
                known[key] = index.compare(name, plain(name, [query]), subspaces=metric.subspaces)
        compared = {name: known[name, metric.subspaces] for name in metric.weights}
        direct, negatives = metric.to_examples(compared), metric.to_negatives(compared)[0]
        rejected = {
            index.concepts[at] for at in index.negatives.labels[negatives < self.limits.copy]
        }
        if not index.examples:
            return None, rejected

        names = self.outsiders.taught if self.outsiders and metric.naming else None
        objections = names.objections(image[None]) if names else None
        to_concepts = overruled(
            index,
            self.hierarchy,
            prototypes=metric.to_prototypes(compared, objections)[0],
            examples=direct[0],
            negatives=negatives,
            copy=self.limits.copy,
        )
        ruled_out = np.flatnonzero(to_concepts == RULED_OUT).tolist()
        rejected.update(index.concepts[at] for at in ruled_out if at in labels)
        tally = average_retrieval_rank(metric.pulled(direct, to_concepts[None], labels), labels)
        # The vote decides the order, and the distances how steeply probability falls along it.
        order, distances = tally.labels[0], np.sort(tally.distances[0])
        is_copy, misfit = distances[0] <= 0, None
        if names and names.trusted[order[0]] and not is_copy:
            misfit = float(names.misfits(image[None], order[:1])[0])
        ballot = _Ballot(
            order,
            tally.avr[0],
            distances,
            self.limits.softmax.among(distances),
            1.0 if is_copy else float(metric.cosines(compared).max()),
            misfit,
            partial(_neighbours, index, direct[0]),
            partial(metric.shares, compared, order[0], objections),
        )
        return ballot, rejected

    def _chances(
        self, ballot: _Ballot | None, image: Array, rejected: set[str]
    ) -> tuple[Chances, bool]:
        """The chances, and whether neither examples nor names know anything like the image."""
        limits, vouched, strange = self.limits, None, True
        if ballot:
            nearest = float(ballot.distances[0])
            strange = limits.is_strange(ballot.cosine, nearest)
            far = 1.0 if strange else 1 - float(limits.softmax(ballot.distances).sum())
            share = float(ballot.probabilities[0])
            odds = limits.odds_of_untaught(nearest)
            vouched = Vouched(ballot.labels[0], share, odds, max(far, 0), bool(self.metric.naming))
        if self.outsiders is None:
            far = vouched.far if vouched else 1.0
            return Chances(taught=1 - far, none=far), strange
        chances = self.outsiders.chances(image, vouched, rejected)
        return chances, strange and chances.none > UNFAMILIAR

    def _votes(self, ballot: _Ballot | None, chances: Chances) -> list[Vote]:
        """The likeliest concepts first. Among those with examples, the order is the vote's."""
        votes = []
        if ballot:
            shares = ballot.probabilities * chances.taught
            shown = max(SHOWN, int((shares > 1e-5).sum()))
            labels = ballot.labels[:shown].tolist()
            taught = zip(labels, shares.tolist(), ballot.avr.tolist(), strict=False)
            votes = [Vote(self.index.concepts[at], p, round(avr, 2)) for at, p, avr in taught]
        votes += [Vote(each.iri, p, None) for each, p in chances.untaught if not each.general]
        return sorted(votes, key=lambda vote: -vote.probability)

    def _is_likely(self, first: Vote, chances: Chances) -> bool:
        """Whether it is likely enough for a `match`. Doubt that rests on a name weighs more."""
        limits = self.limits
        if first.avr is None:
            return first.probability >= limits.least_by_name
        unopposed = 1 - _total(chances.untaught) >= limits.least_by_name
        return unopposed and first.probability >= limits.least_probability

    def _broader(self, votes: Sequence[Vote], chances: Chances) -> tuple[str, float] | None:
        """None if nothing is likely enough but a made-up root or a facet's, which say nothing."""
        homes = defaultdict[str, float](float, {v.concept: v.probability for v in votes})
        general = [(each, chance) for each, chance in chances.untaught if each.general]
        for each, chance in (*general, *chances.rivals):
            if each.home:
                homes[each.home] += chance
        taxonomy = self.hierarchy.taxonomy
        inside = 1 - chances.none - _total([e for e in chances.rivals if not e[0].home])
        empty = taxonomy.made_up_root or taxonomy.declared
        root = None if empty or inside < 0.5 else (taxonomy.root, inside)
        return self.hierarchy.broader(homes, self.limits.precision) or root


def _total(named: Sequence[tuple[Wording, float]]) -> float:
    return sum(chance for _, chance in named)


def _among_concepts(chances: Chances) -> Chances:
    """The chances if the image does show one of the concepts."""
    total = chances.taught + _total(chances.untaught)
    if total < 1e-30:
        return replace(chances, taught=1.0)
    untaught = [(each, chance / total) for each, chance in chances.untaught]
    return Chances(chances.taught / total, 0.0, untaught)


def _rival(first: Vote, chances: Chances) -> Rival | None:
    """The likeliest name without examples that stands against the first candidate."""
    untaught = [] if first.avr is None else [e for e in chances.untaught if not e[0].general]
    best = max([*chances.rivals[:1], *untaught[:1]], key=lambda each: each[1], default=None)
    return as_rival(*best) if best and best[1] >= max(MENTIONED, chances.none) else None


def as_rival(name: Wording, chance: float) -> Rival:
    return Rival(iri=name.iri, label=name.label, probability=round(chance, 4), lacking=name.lacking)


def _priority(votes: Sequence[Vote]) -> float:
    """A label teaches most where the two likeliest outcomes are closest, "none" being one."""
    chances = [vote.probability for vote in votes]
    first, second, *_ = sorted([*chances[:2], max(1 - sum(chances), 0)], reverse=True)
    return round(second / first, 4)


def _neighbours(index: Index, distances: Array) -> tuple[Neighbour, ...]:
    nearest = distances.argpartition(min(SHOWN, len(distances)) - 1)[:SHOWN]
    ids, labels = index.examples.ids[nearest].tolist(), index.examples.labels[nearest].tolist()
    found = sorted(zip(distances[nearest].tolist(), ids, labels, strict=True))
    return tuple(
        Neighbour(example.decode(), index.concepts[label], rank, round(abs(distance), 4))
        for rank, (distance, example, label) in enumerate(found, 1)
    )
