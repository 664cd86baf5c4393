"""Answers images: from each one's ballot to the probabilities, the verdict and its explanation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sia_ranker.answering.ballots import SHOWN, Ballot, ballots
from sia_ranker.answering.calibration import Calibration, familiarity
from sia_ranker.answering.chances import Chances, Outsiders, Vouched
from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.index.index import Comparison, Index
from sia_ranker.index.metric import Metric
from sia_ranker.names.taught import Reading, TaughtNames
from sia_ranker.names.wording import Wording
from sia_ranker.space.distances import singly
from sia_ranker.space.features import features, plain
from sia_shared.domain.annotation import Reason, Rival, Verdict
from sia_shared.domain.answer import Answer, Vote
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.records import UNANSWERED
from sia_shared.domain.vectors import Vectors

MENTIONED = 0.05
"""The probability from which a rival is named."""
UNFAMILIAR = 0.3
"""An image unlike the examples is `unknown` if names leave "none of these" this likely."""

Known = dict[tuple[str, bool], Comparison]
"""A batch's comparisons with one index, by descriptor and by whether subspaces take part."""
_ByNames = Callable[[Vouched | None, set[str]], Chances]
"""One image's chances, given what the examples say of it and the concepts that are ruled out."""


@dataclass(frozen=True)
class Judge:
    """One look at images. Without `outsiders` it knows no names, and goes by examples alone."""

    index: Index
    hierarchy: Hierarchy
    metric: Metric
    limits: Calibration
    outsiders: Outsiders | None = None

    def answers(self, queries: Sequence[Vectors], known: Known) -> list[Answer]:
        """`known` has the comparisons that another look at these images has made already."""
        if self.outsiders is None:
            return [self._decide(*each) for each in self._ballots(queries, known)]
        images, names = features(NAMING, plain(NAMING, queries)), self.outsiders.taught
        reading = names.read(singly(images))
        voted = self._ballots(queries, known, (names, reading) if self.metric.naming else None)
        return [
            self._decide(ballot, rejected, partial(self.outsiders.chances, image, own, rivals))
            for (ballot, rejected), image, own, rivals in zip(
                voted, images, reading.own, reading.rivals, strict=True
            )
        ]

    def sure_matches(
        self, queries: Sequence[Vectors], least_sureness: float, known: Known
    ) -> dict[int, Answer]:
        """By position, the answers without names that are a `match` this sure. Fills `known`."""
        sure = {
            at: self._decide(ballot, rejected)
            for at, (ballot, rejected) in enumerate(self._ballots(queries, known))
            if ballot and ballot.sureness >= least_sureness
        }
        return {at: answer for at, answer in sure.items() if answer.verdict == "match"}

    def _ballots(
        self,
        queries: Sequence[Vectors],
        known: Known,
        named: tuple[TaughtNames, Reading] | None = None,
    ) -> list[tuple[Ballot | None, set[str]]]:
        index, metric = self.index, self.metric
        if not index.concepts:
            return [(None, set()) for _ in queries]
        for name in metric.weights:
            if (key := (name, metric.subspaces)) not in known:
                rows = singly(plain(name, queries))
                known[key] = index.compare(name, rows, subspaces=metric.subspaces)
        compared = {name: known[name, metric.subspaces] for name in metric.weights}
        return ballots(index, self.hierarchy, metric, self.limits, compared=compared, named=named)

    def _decide(
        self, ballot: Ballot | None, rejected: set[str], by_names: _ByNames | None = None
    ) -> Answer:
        chances, unfamiliar = self._chances(ballot, rejected, by_names)
        votes = self._votes(ballot, chances)
        if not votes:
            return UNANSWERED

        by_name = votes[0].avr is None
        if ballot is None or by_name:
            fitting, familiar = True, 1 - chances.none - _total(chances.rivals)
        else:
            familiar = familiarity(ballot.cosine, max(ballot.distance, 0))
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

    def _chances(
        self, ballot: Ballot | None, rejected: set[str], by_names: _ByNames | None
    ) -> tuple[Chances, bool]:
        """The chances, and whether neither examples nor names know anything like the image."""
        limits, vouched, strange = self.limits, None, True
        if ballot:
            strange = limits.is_strange(ballot.cosine, ballot.distance)
            far = 1.0 if strange else max(1 - ballot.near, 0)
            winner, share = ballot.labels.item(0), ballot.probabilities.item(0)
            odds = limits.odds_of_untaught(ballot.distance)
            vouched = Vouched(winner, share, odds, far, bool(self.metric.naming))
        if by_names is None:
            far = vouched.far if vouched else 1.0
            return Chances(taught=1 - far, none=far), strange
        chances = by_names(vouched, rejected)
        return chances, strange and chances.none > UNFAMILIAR

    def _votes(self, ballot: Ballot | None, chances: Chances) -> list[Vote]:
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
