"""An annotation seen as a flat list of answers, which is how every format wants it."""

from typing import NamedTuple

from sia_shared.domain.annotation import Annotation, Box, Finding


class Placed(NamedTuple):
    """`region` counts from 1, and is 0 for the annotation itself. No `box`: the whole image."""

    region: int
    box: Box | None
    finding: Finding


def findings(annotation: Annotation) -> list[Placed]:
    """The annotation's own answer, then each region's."""
    regions = (Placed(n, region.box, region) for n, region in enumerate(annotation.regions, 1))
    return [Placed(0, annotation.box, annotation), *regions]
