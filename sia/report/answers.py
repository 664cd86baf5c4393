"""The first part of the report: how well a facet answers."""

from collections.abc import Iterator

from sia.report import plots
from sia.report.markup import Element, bar, percent, section, table, tag
from sia_shared.wire.evaluation import ConceptFigures, Evaluation


def sections(evaluation: Evaluation) -> Iterator[Element]:
    summary = f"Photos: {evaluation.queries:,}. Concepts among them: {len(evaluation.concepts):,}."
    left_out = {
        "are examples already": evaluation.examples,
        "have no concept": evaluation.unlabelled,
    }
    summary += "".join(f" Left out, since they {why}: {n:,}." for why, n in left_out.items() if n)
    yield tag("p", f"{summary} Profile: {evaluation.profile}.", kind="note")
    yield _headlines(evaluation)
    tables = tag("div", kind="stack")
    if evaluation.queries and not evaluation.several:
        tables.append(_verdicts(evaluation))
    if evaluation.strangers:
        tables.append(_strangers(evaluation))
    plot = [_calibration(evaluation)] if evaluation.queries else []
    yield tag("div", tables, *plot, kind="cards")
    if evaluation.confused:
        yield _confusions(evaluation)
    if evaluation.concepts:
        yield (_labels if evaluation.several else _concepts)(evaluation)


def _headlines(evaluation: Evaluation) -> Element:
    error = evaluation.calibration_error
    figures = {
        "Right first time": percent(evaluation.top1),
        "Right within three": percent(evaluation.top3),
        "Right when it answers": percent(evaluation.precision),
        "Calibration error": percent(None) if error is None else f"{error:.3f}",
    }
    if evaluation.several:
        figures = {
            "Labels that are right": percent(evaluation.precision),
            "True labels found": percent(evaluation.recall),
            "Mean average precision": percent(evaluation.mean_average_precision),
        }
    tiles = (tag("div", tag("dt", name), tag("dd", value)) for name, value in figures.items())
    return tag("dl", *tiles, kind="headlines")


def _verdicts(evaluation: Evaluation) -> Element:
    note = "A match names the concept, broader names an ancestor of it, and unknown names nothing."
    rows = (
        (verdict, f"{each.count:,}", bar(each.coverage), percent(each.precision))
        for verdict, each in evaluation.verdicts.items()
    )
    return section("Verdicts", note, table(("Verdict", "Photos", "Share", "Right"), rows))


def _calibration(evaluation: Evaluation) -> Element:
    note = (
        "On the dashed line, a stated probability is just how often the first candidate is right. "
        "Below it, SIA is too sure. Larger dots hold more photos."
    )
    return section("Calibration", note, plots.reliability(evaluation.reliability))


def _strangers(evaluation: Evaluation) -> Element:
    note = (
        f"Photos of no concept in the collection: {evaluation.strangers:,}. "
        "A wrong answer for one counts against every precision on this page."
    )
    if wrong := evaluation.stranger_matches:
        named = ", ".join(f"{evaluation.labels[iri]} ({count:,})" for iri, count in wrong.items())
        note += f" They were matched as {named}."
    rows = ((verdict, bar(share)) for verdict, share in evaluation.stranger_verdicts.items())
    return section("Strangers", note, table(("Verdict", "Share"), rows))


def _confusions(evaluation: Evaluation) -> Element:
    label = evaluation.labels
    rows = (
        (f"{label[each.concept]} \N{RIGHTWARDS ARROW} {label[each.taken_for]}", str(each.count))
        for each in evaluation.confused
    )
    note = "More examples of these pairs would help most."
    return section(
        "Most confused", note, table(("Concept, and what took its place", "Photos"), rows)
    )


def _concepts(evaluation: Evaluation) -> Element:
    headings = ("Concept", "Photos", "Right first time", "Answered match", "Matches to it right")
    rows = (
        (*_named(each, evaluation), bar(each.top1), bar(each.matched), bar(each.precision))
        for each in sorted(evaluation.concepts, key=lambda each: (each.top1, each.matched))
    )
    return section("Concepts", "The weakest come first.", table(headings, rows))


def _labels(evaluation: Evaluation) -> Element:
    headings = ("Concept", "Photos", "Right when given", "Found", "Average precision")
    rows = (
        (*_named(e, evaluation), bar(e.precision), bar(e.recall), bar(e.average_precision))
        for e in sorted(evaluation.concepts, key=lambda each: each.average_precision or 0)
    )
    note = (
        "The weakest come first. Average precision is 100% if a concept's probability puts its "
        "photos ahead of all others."
    )
    return section("Concepts", note, table(headings, rows))


def _named(concept: ConceptFigures, evaluation: Evaluation) -> tuple[str, str]:
    return evaluation.labels[concept.concept], f"{concept.queries:,}"
