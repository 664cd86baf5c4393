"""Scores one facet's answers to audited photos, and tightens thresholds that miss the aim."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from sia_ranker.answering.thresholds import Thresholds, matches, strength
from sia_ranker.evaluation.tightening import Claim, Level, choose, untightened
from sia_ranker.evaluation.truth import Truth
from sia_ranker.fitting.findings import LISTED
from sia_shared.domain.answer import Answer
from sia_shared.domain.intervals import Estimate, effective, share
from sia_shared.domain.names import told_apart
from sia_shared.domain.taxonomy import Facet, Taxonomy
from sia_shared.wire.audit import AuditedConcept, FacetAudit, Figures, Mistake

ENOUGH = 5
"""A concept's precision or recall is estimated from this many photos or more."""

Truths = Sequence[Truth]


def audit_facet(
    answers: Sequence[Answer],
    truths: Truths,
    facet: Facet,
    branch: Taxonomy,
    aim: float,
    unaudited: Collection[str] = (),
) -> tuple[Thresholds, FacetAudit]:
    """The thresholds to add, and the figures with them. `answers` are as the model gives them.

    A match is right if the photo shows its concept or one below it. A true label is found if its
    very concept is matched.
    """
    claims = [c for c in _claims(answers, truths, facet) if c.concept not in unaudited]
    before, level = untightened(claims), choose(claims, aim)
    shown = [(at, iri) for at, truth in enumerate(truths) for iri in truth.concepts]
    shown = [(at, iri) for at, iri in shown if iri not in unaudited]
    names = told_apart({iri: each for iri, each in branch.concepts.items() if not each.retired})
    return level.thresholds, FacetAudit(
        **vars(_figures(level.matches, shown, level.risk)),
        facet=facet.name,
        several=facet.several,
        checked=len(answers),
        aim=aim,
        result=level.result(aim),
        untightened=None if level == before else _figures(before.matches, shown, before.risk),
        concepts=tuple(sorted(_by_concept(level, shown, names), key=lambda e: e.label.casefold())),
        confused=_mistakes(before, level, truths, facet, names),
        unaudited=tuple(sorted(names[iri] for iri in unaudited if iri in names)),
    )


def _claims(answers: Sequence[Answer], truths: Truths, facet: Facet) -> Iterator[Claim]:
    """Each photo's matches, and its best candidate that was refused."""
    for at, (answer, truth) in enumerate(zip(answers, truths, strict=True)):
        given = matches(answer)
        refused = [vote for vote in answer.votes if vote not in given]
        for vote in (*given, *refused[: facet.several or not given]):
            held = strength(answer, vote, facet.several)
            yield Claim(at, vote.concept, held, vote.concept in truth.lineage, vote in given)


def _figures(given: Sequence[Claim], shown: Sequence[tuple[int, str]], risk: float) -> Figures:
    """`shown` has each true label, with the position of its photo."""
    right = sum(claim.right for claim in given)
    found = len({(claim.photo, claim.concept) for claim in given}.intersection(shown))
    return Figures(
        matches=len(given),
        right=right,
        shown=len(shown),
        found=found,
        precision=_share(right, [claim.photo for claim in given], risk),
        recall=_share(found, [at for at, _ in shown], risk),
    )


def _share(hits: int, photos: Sequence[int], risk: float) -> Estimate:
    return share(*effective(hits, list(Counter(photos).values())), risk)


def _by_concept(
    level: Level, shown: Sequence[tuple[int, str]], names: dict[str, str]
) -> Iterator[AuditedConcept]:
    given, true = defaultdict(list), defaultdict(list)
    for claim in level.matches:
        given[claim.concept].append(claim)
    for at, iri in shown:
        true[iri].append((at, iri))
    for iri in sorted({*given, *true}):
        figures = _figures(given[iri], true[iri], level.risk)
        if figures.matches < ENOUGH:
            figures = replace(figures, precision=Estimate())
        if figures.shown < ENOUGH:
            figures = replace(figures, recall=Estimate())
        if max(figures.matches, figures.shown) >= ENOUGH:
            yield AuditedConcept(**vars(figures), concept=iri, label=names[iri])


def _mistakes(
    before: Level, level: Level, truths: Truths, facet: Facet, names: dict[str, str]
) -> tuple[Mistake, ...]:
    """The commonest. Among several labels, a wrong one is put down to those that were missed."""
    given = {(claim.photo, claim.concept) for claim in before.matches}

    def missed(at: int) -> Sequence[str | None]:
        concepts = [iri for iri in truths[at].concepts if (at, iri) not in given]
        return concepts or (None,)

    def pairs(claims: Sequence[Claim]) -> Counter[tuple[str | None, str]]:
        wrong = (claim for claim in claims if not claim.right)
        return Counter((iri, claim.concept) for claim in wrong for iri in missed(claim.photo))

    left, nothing = pairs(level.matches), "nothing more" if facet.several else "none of these"
    return tuple(
        Mistake(
            concept=iri,
            label=names[iri] if iri else nothing,
            taken_for=taken_for,
            taken_for_label=names[taken_for],
            count=count,
            stopped=count - left[iri, taken_for],
        )
        for (iri, taken_for), count in pairs(before.matches).most_common(LISTED)
    )
