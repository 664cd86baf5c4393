"""From a stored record to the annotation that users see."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import permutations
from typing import Any

from sia_shared.domain.annotation import (
    Annotation,
    Box,
    Candidate,
    Explanation,
    NearExample,
    Region,
    SpatialRelation,
)
from sia_shared.domain.boxes import area, overlap
from sia_shared.domain.records import Part, Record
from sia_shared.domain.taxonomy import Taxonomy

INSIDE = 0.9
"""The share of a box that must lie in a larger one for it to be inside."""


def present(record: Record, taxonomy: Taxonomy) -> Annotation:
    regions = tuple(
        Region(box=part.box, area=part.area, drawn=part.drawn, **_finding(part, taxonomy))
        for part in record.regions
        if part.box
    )
    whole = _finding(record.whole, taxonomy)
    concepts = [region.concept for region in regions]
    # Regions are in order of relevance, but a person's word on the whole image comes first.
    concepts.insert(0 if record.whole.review.concept else len(concepts), whole["concept"])
    return Annotation(
        id=record.id,
        file=record.file,
        collection=record.collection,
        revision=record.revision,
        version=record.version,
        created=datetime.fromtimestamp(record.created / 1e6, UTC),
        metadata=record.metadata,
        box=record.image.box,
        regions=regions,
        relations=tuple(spatial_relations([region.box for region in regions])),
        keywords=tuple(dict.fromkeys(each.label for each in concepts if each and each.lineage)),
        template=record.template,
        explanation=_explanation(record.whole, taxonomy),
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


def _finding(part: Part, taxonomy: Taxonomy) -> dict[str, Any]:
    answer, review = part.answer, part.review
    confidence = answer.confidence if part.source == "machine" else float(bool(review.concept))
    candidates = []
    for vote in answer.votes:
        concept = taxonomy.concepts[taxonomy.current(vote.concept)]
        candidates.append(
            Candidate(
                iri=concept.iri,
                name=concept.name,
                label=concept.label,
                probability=vote.probability,
                avr=vote.avr,
            )
        )
    return {
        "verdict": part.verdict,
        "confidence": confidence,
        "concept": taxonomy.resolve(taxonomy.current(part.concept)) if part.concept else None,
        "candidates": tuple(candidates),
        "source": part.source,
        "rejected": review.rejected,
        "basis": answer.basis if part.source == "machine" and part.concept else None,
        "reason": answer.reason if part.source == "machine" and not part.concept else None,
    }


def _explanation(part: Part, taxonomy: Taxonomy) -> Explanation:
    answer = part.answer
    rival = None if part.review.concept else answer.rival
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
