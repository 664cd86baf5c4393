"""Words an audit's figures for the methods section of a paper."""

from datetime import datetime

from sia_shared.domain.intervals import Estimate
from sia_shared.domain.taxonomy import ONLY_FACET
from sia_shared.wire.audit import FacetAudit


def sentence(found: FacetAudit, drawn: int, drawn_at: datetime, photos: int) -> str:
    """`drawn` of the collection's `photos` were to be checked. Empty if none has been."""
    if not found.checked:
        return ""
    facet = "" if found.facet == ONLY_FACET else f" for {found.facet}"
    sample = (
        f"In a simple random sample of {drawn:,} photos (drawn on {drawn_at:%Y-%m-%d} from a"
        f" collection of {photos:,}, leaving out its training examples and reviewed photos"
        + (f"; {found.checked:,} were checked)" if found.checked < drawn else ")")
    )
    figures = [
        f"a {name} of {_stated(estimate, hits, trials)}"
        for name, estimate, hits, trials in (
            ("precision", found.precision, found.right, found.matches),
            ("recall", found.recall, found.found, found.shown),
        )
        if trials
    ]
    if not figures:
        return f"{sample}, no photo showed or was given any of the concepts{facet}."
    tightened = ", with thresholds chosen on the same sample" if found.untightened else ""
    left_out = f"; concepts added later ({len(found.unaudited)}) are not covered"
    return (
        f"{sample}, SIA's matches{facet} had {' and '.join(figures)}{tightened}; the intervals are"
        " Clopper-Pearson intervals with a Bonferroni correction for the choice of thresholds"
        f"{', and count the labels of one photo as fully correlated' * found.several}"
        f"{left_out * bool(found.unaudited)}."
    )


def _stated(share: Estimate, hits: int, trials: int) -> str:
    interval = f"95% CI {share.low:.1%} to {share.high:.1%}"
    return f"{share.estimate:.1%} ({hits:,} of {trials:,}; {interval})"
