"""From a stored record to the annotation that users see."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import permutations
from typing import Any

from sia_shared.domain.annotation import (
    Annotation,
    Basis,
    Box,
    Candidate,
    Explanation,
    Label,
    NearExample,
    Region,
    Rejection,
    SpatialRelation,
)
from sia_shared.domain.answer import Answer, Vote
from sia_shared.domain.boxes import area, overlap
from sia_shared.domain.labels import Standing, StoredLabel, standings
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Taxonomy

INSIDE = 0.9
"""The share of a box that must lie in a larger one for it to be inside."""


def present(record: Record, taxonomy: Taxonomy) -> Annotation:
    regions = tuple(
        Region(
            box=part.box,
            area=part.area,
            drawn=part.drawn,
            **_labelled(standings(part, taxonomy), taxonomy),
        )
        for part in record.regions
        if part.box
    )
    first, *further = facets = standings(record.whole, taxonomy)
    whole = _labelled(facets, taxonomy)
    # Regions are in order of relevance, but a person's word on the whole image comes first.
    theirs = [label for label in whole["labels"] if label.source == "person"]
    labels = (*theirs, *(label for region in regions for label in region.labels), *whole["labels"])
    concepts = (label.concept for label in labels)
    return Annotation(
        id=record.id,
        file=record.file,
        collection=record.collection,
        revision=record.revision,
        version=record.version,
        created=datetime.fromtimestamp(record.created / 1e6, UTC),
        changed=datetime.fromtimestamp((record.changed or record.created) / 1e6, UTC),
        metadata=record.metadata,
        box=record.image.box,
        regions=regions,
        relations=tuple(spatial_relations([region.box for region in regions])),
        keywords=tuple(dict.fromkeys(each.label for each in concepts if each and each.lineage)),
        template=record.template,
        explanation=_explanation(first, taxonomy),
        facets=tuple(each.facet.name for each in facets),
        explanations={each.facet.name: _explanation(each, taxonomy) for each in further},
        **whole,
    )


def spatial_relations(boxes: Sequence[Box]) -> Iterator[SpatialRelation]:
    """A box is left of or above another when each one's centre is clear of the other that way."""
    for (i, first), (j, second) in permutations(enumerate(boxes), 2):
        if area(first) < area(second) and overlap(first, second) >= INSIDE * area(first):
            yield SpatialRelation(subject=i, relation="inside", object=j)
            continue
        for axis, relation in enumerate(("left of", "above")):
            start, size, other_start, other_size = *first[axis::2], *second[axis::2]
            if start + size / 2 < other_start and start + size < other_start + other_size / 2:
                yield SpatialRelation(subject=i, relation=relation, object=j)  # type: ignore[arg-type]


def _labelled(facets: Sequence[Standing], taxonomy: Taxonomy) -> dict[str, Any]:
    """The fields of a `Labelled`."""
    findings = [
        (standing.facet, _finding(standing, label, taxonomy))
        for standing in facets
        for label in standing.labels
    ]
    labels = tuple(
        Label(facet=facet.name, several=facet.several, **finding)
        for facet, finding in findings
        if finding["concept"] or not facet.several
    )
    rejections = tuple(
        Rejection(facet=standing.facet.name, iri=iri, label=taxonomy.concepts[iri].label)
        for standing in facets
        for iri in standing.review.rejected
    )
    rejected = tuple(each.iri for each in rejections)
    return findings[0][1] | {"labels": labels, "rejected": rejected, "rejections": rejections}


def _finding(standing: Standing, label: StoredLabel, taxonomy: Taxonomy) -> dict[str, Any]:
    answer, by_machine = standing.answer, label.source == "machine"
    votes = answer.votes if label is standing.labels[0] else ()
    return {
        "verdict": label.verdict,
        "confidence": label.confidence,
        "concept": taxonomy.resolve(label.concept) if label.concept else None,
        "candidates": tuple(_candidate(vote, taxonomy) for vote in votes),
        "source": label.source,
        "rejected": standing.review.rejected,
        "basis": _basis(answer, label.concept) if by_machine and label.concept else None,
        "reason": answer.reason if by_machine and not label.concept else None,
    }


def _basis(answer: Answer, concept: str) -> Basis:
    votes = [vote for vote in answer.present if vote.concept == concept] or answer.votes
    return "name" if votes and votes[0].avr is None else "examples"


def _candidate(vote: Vote, taxonomy: Taxonomy) -> Candidate:
    concept = taxonomy.concepts[taxonomy.current(vote.concept)]
    return Candidate(
        iri=concept.iri,
        name=concept.name,
        label=concept.label,
        probability=vote.probability,
        avr=vote.avr,
    )


def _explanation(standing: Standing, taxonomy: Taxonomy) -> Explanation:
    answer = standing.answer
    rival = None if standing.review.accepted else answer.rival
    examples = tuple(
        NearExample(
            id=near.example,
            iri=near.concept,
            label=taxonomy.concepts[near.concept].label,
            rank=near.rank,
            distance=near.distance,
        )
        for near in answer.neighbours
    )
    return Explanation(examples=examples, shares=answer.shares, rival=rival)
