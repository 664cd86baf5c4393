"""An audit's figures, for people to read."""

from sia.terminal import say, table
from sia_shared.domain.intervals import Estimate
from sia_shared.wire.audit import AuditReport, FacetAudit, Figures

FEW = 8
RESULTS = {
    "certified": "The aim of {aim} is certified: the whole interval lies above it.",
    "likely": "The aim of {aim} is likely met, but the sample is too small to certify that.",
    "too few": "There are too few matches in the sample to tell whether the aim of {aim} is met.",
    "missed": "The aim of {aim} is missed, and no threshold reaches it. Teach the concepts that "
    "are confused, or the look-alikes that are not yours.",
}


def show(name: str, report: AuditReport) -> None:
    drawn = f"{report.drawn:,} photos drawn at random from {report.photos:,}"
    say(f"{name}: {drawn} on {report.drawn_at:%Y-%m-%d}")
    if report.held_out:
        say(
            f"{report.held_out:,} are examples too, and were scored by a model fitted without them."
        )
    for facet in report.facets.values():
        say()
        if len(report.facets) > 1:
            say(f"Facet {facet.facet}")
        _facet(name, facet, report.drawn, report.photos)


def brief(found: FacetAudit) -> str:
    """One line, for the report of a fit."""
    rates = f"precision {_interval(found.precision)}, recall {_interval(found.recall)}"
    tightened = ", with tightened thresholds" * bool(found.untightened)
    later = f"; not audited yet: {_some(found.unaudited)}" * bool(found.unaudited)
    return f"On {found.checked:,} audited photos: {rates}{tightened}{later}"


def _facet(name: str, found: FacetAudit, drawn: int, photos: int) -> None:
    if not found.checked:
        say(f"No photo has been checked for {found.facet} yet.")
        return
    if found.checked < drawn:
        say(
            f"Only {found.checked:,} were checked. An empty cell does not mean `none`, and skipping"
            " hard photos flatters the figures."
        )
    rows = [_row("Before tightening", found.untightened)] if found.untightened else []
    rows += [_row("As answers stand", found)]
    rows += [_row(f"  {each.label}", each) for each in found.concepts]
    table(("", "Precision", "Right", "Recall", "Found"), rows)
    say("  Precision: of the matches, those that are right. Recall: of true labels, those found.")
    say("  In brackets, the 95% interval. A concept needs five photos to be listed.")
    if found.confused:
        say()
        say("Wrong matches:")
    for each in found.confused[:FEW]:
        stopped = f" ({each.stopped} stopped by tightening)" * bool(each.stopped)
        say(f"  {each.label}, matched as {each.taken_for_label}: {each.count}{stopped}")
    say()
    if before := found.untightened:
        kept = f"{found.matches:,} of the sample's {before.matches:,} matches"
        say(f"The thresholds were tightened. They keep {kept}; the others become `unknown`.")
    say(RESULTS[found.result].format(aim=f"{100 * found.aim:g}%"))
    if found.unaudited:
        say(f"Added since the checking, and left out: {_some(found.unaudited)}")
    if found.unaudited or (found.result in ("likely", "too few") and drawn < photos):
        say(f"To check more: sia audit {name} --draw {drawn}")
    say()
    say(f"For a methods section: {found.sentence}")


def _row(title: str, each: Figures) -> tuple[str, ...]:
    right, found = f"{each.right:,} of {each.matches:,}", f"{each.found:,} of {each.shown:,}"
    return title, _interval(each.precision), right, _interval(each.recall), found


def _interval(share: Estimate) -> str:
    if share.estimate is None:
        return "-"
    return f"{share.estimate:.1%} ({share.low:.1%} to {share.high:.1%})"


def _some(labels: tuple[str, ...]) -> str:
    return ", ".join(labels[:FEW]) + f" and {len(labels) - FEW:,} more" * (len(labels) > FEW)
