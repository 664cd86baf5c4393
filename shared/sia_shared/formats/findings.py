"""An annotation seen as a flat list of answers, which is how every format wants it."""

from collections.abc import Iterator
from typing import NamedTuple

from sia_shared.domain.annotation import Annotation, Box, Finding, Labelled, Rejection
from sia_shared.domain.taxonomy import ONLY_FACET


class Part(NamedTuple):
    """`region` counts from 1, and is 0 for the annotation itself. No `box`: the whole image."""

    region: int
    box: Box | None
    said: Labelled


class Placed(NamedTuple):
    """One label of a part, whose labels are numbered from 1 in `number`.

    `facet` is None in a collection that was given none. `rejected` holds what a person ruled out
    in the facet, and goes with its first label only.
    """

    region: int
    box: Box | None
    finding: Finding
    number: int
    facet: str | None
    rejected: tuple[Rejection, ...]


def parts(annotation: Annotation) -> list[Part]:
    """The annotation itself, then each region."""
    regions = (Part(n, region.box, region) for n, region in enumerate(annotation.regions, 1))
    return [Part(0, annotation.box, annotation), *regions]


def findings(annotation: Annotation) -> Iterator[Placed]:
    """Every label of the annotation, then every label of each region."""
    return (placed for part in parts(annotation) for placed in labels_of(annotation, part))


def labels_of(annotation: Annotation, part: Part) -> list[Placed]:
    """A part's labels, facet by facet."""
    named = has_facets(annotation)
    found: list[Placed] = []
    for name, labels in by_facet(annotation, part.said).items():
        rejected = tuple(each for each in part.said.rejections if each.facet == name)
        for label in labels:
            facet = name if named else None
            found.append(Placed(part.region, part.box, label, len(found) + 1, facet, rejected))
            rejected = ()
    return found


def by_facet(annotation: Annotation, said: Labelled) -> dict[str, list[Finding]]:
    """Each facet's labels. A facet of several in which nothing is present gets an `unknown`."""
    found: dict[str, list[Finding]] = {}
    for name in annotation.facets or (ONLY_FACET,):
        labels: list[Finding] = [label for label in said.labels if label.facet == name]
        found[name] = labels or [_nothing(name, said) if found else said]
    return found


def has_facets(annotation: Annotation) -> bool:
    """Whether its collection was given facets, whose names then tell its labels apart."""
    return any(name != ONLY_FACET for name in annotation.facets)


def _nothing(facet: str, said: Labelled) -> Finding:
    emptied = any(each.facet == facet for each in said.rejections)
    return Finding(
        verdict="unknown", confidence=0.0, concept=None, source="person" if emptied else "machine"
    )
