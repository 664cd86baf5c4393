"""Combines the machine's answers and a person's review into the labels of an image or a region."""

from collections.abc import Iterator
from typing import NamedTuple

from sia_shared.domain.annotation import Source, Verdict
from sia_shared.domain.answer import Answer
from sia_shared.domain.records import UNANSWERED, Part, Record, Review
from sia_shared.domain.taxonomy import Facet, Taxonomy
from sia_shared.errors import BadInput


class StoredLabel(NamedTuple):
    """`concept` is an IRI, and None if the verdict is `unknown`."""

    verdict: Verdict
    concept: str | None
    confidence: float
    source: Source


class Standing(NamedTuple):
    """How one facet of a part stands: the machine's answer, the review, and what they come to.

    `labels` has the best first. Where there is no concept, it holds one that is `unknown`.
    """

    facet: Facet
    answer: Answer
    review: Review
    labels: tuple[StoredLabel, ...]

    @property
    def concepts(self) -> list[str]:
        return [label.concept for label in self.labels if label.concept]

    @property
    def settled(self) -> bool:
        """Whether a person has spoken, and the machine names nothing that they have not judged."""
        return self.review.given and not any(
            label.concept and label.source == "machine" for label in self.labels
        )


def standings(part: Part, taxonomy: Taxonomy) -> list[Standing]:
    """One for each facet, in order. Answers and reviews go to the facets of their concepts."""
    answers = {_facet_of(answer, taxonomy): answer for answer in reversed(part.answers)}
    found = []
    for facet in taxonomy.facets:
        answer, review = answers.get(facet, UNANSWERED), _within(part.review, facet, taxonomy)
        found.append(Standing(facet, answer, review, _labels(facet, answer, review, taxonomy)))
    return found


def standing_for(concept: str, part: Part, taxonomy: Taxonomy) -> Standing:
    """The standing of the concept's facet."""
    if (facet := taxonomy.facet_of(concept)) is None:
        label, known = taxonomy.concepts[concept].label, ", ".join(f.name for f in taxonomy.facets)
        raise BadInput(f"{label} is in none of the collection's facets: {known}")
    return standings(part, taxonomy)[taxonomy.facets.index(facet)]


def concepts_of(record: Record, taxonomy: Taxonomy) -> list[str]:
    """Those of the image and its regions, each once."""
    every = (standing for part in record.parts for standing in standings(part, taxonomy))
    return list(dict.fromkeys(concept for standing in every for concept in standing.concepts))


def _facet_of(answer: Answer, taxonomy: Taxonomy) -> Facet | None:
    about = answer.concept or (answer.votes[0].concept if answer.votes else taxonomy.root)
    return taxonomy.facet_of(about)


def _within(review: Review, facet: Facet, taxonomy: Taxonomy) -> Review:
    """What the review says of one facet, with merged concepts under their present IRIs.

    What it says of a deleted concept does not count, unless that comes back.
    """
    if not review.given:
        return review
    confirmed, agreed, rejected = (
        tuple(
            iri
            for iri in dict.fromkeys(map(taxonomy.current, said))
            if taxonomy.facet_of(iri) == facet and not taxonomy.concepts[iri].deleted
        )
        for said in (review.confirmed, review.agreed, review.rejected)
    )
    return Review(confirmed, agreed, rejected, review.revision)


def _labels(
    facet: Facet, answer: Answer, review: Review, taxonomy: Taxonomy
) -> tuple[StoredLabel, ...]:
    """A person's labels, then the machine's that they have not rejected."""
    theirs = [StoredLabel("match", iri, 1.0, "person") for iri in review.confirmed]
    theirs += [StoredLabel("broader", iri, 1.0, "person") for iri in review.agreed]
    offered = list(_offered(answer, taxonomy))
    if facet.several:
        rejected = set(review.rejected)
        left = [e for e in offered if rejected.isdisjoint(taxonomy.ancestors(e.concept or ""))]
        labels = _most_exact([*theirs, *left], facet, taxonomy)
    else:
        labels = theirs[-1:] or [e for e in offered[:1] if e.concept not in review.rejected]
    return tuple(labels) or (StoredLabel("unknown", None, 0.0, "person" if offered else "machine"),)


def _offered(answer: Answer, taxonomy: Taxonomy) -> Iterator[StoredLabel]:
    for vote in answer.present:
        yield StoredLabel("match", taxonomy.current(vote.concept), vote.probability, "machine")
    if answer.concept and not answer.present:
        concept = taxonomy.current(answer.concept)
        yield StoredLabel(answer.verdict, concept, answer.confidence, "machine")


def _most_exact(labels: list[StoredLabel], facet: Facet, taxonomy: Taxonomy) -> list[StoredLabel]:
    """The first label of each concept, less those that another label implies."""
    first = {label.concept or "": label for label in reversed(labels)}
    implied = {facet.root}.union(*(taxonomy.ancestors(iri)[1:] for iri in first))
    return [e for e in labels if first[e.concept or ""] is e and e.concept not in implied]
