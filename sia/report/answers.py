"""The first part of the report: how well the collection answers."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from sia.report import plots
from sia.report.markup import Element, bar, percent, section, table, tag
from sia_shared.wire.reports import Evaluation


def sections(evaluation: Evaluation) -> Iterator[Element]:
    summary = f"Photos: {evaluation.queries:,}. Concepts among them: {len(evaluation.concepts):,}."
    yield tag("p", f"{summary} Profile: {evaluation.profile}.", kind="note")
    yield _headlines(evaluation)
    tables = tag("div", kind="stack")
    for part, figures in ((_verdicts, evaluation.queries), (_strangers, evaluation.strangers)):
        if figures:
            tables.append(part(evaluation))
    plot = [_calibration(evaluation)] if evaluation.queries else []
    yield tag("div", tables, *plot, kind="cards")
    if evaluation.confused:
        yield _confusions(evaluation)
    if evaluation.concepts:
        yield _concepts(evaluation)


def _headlines(evaluation: Evaluation) -> Element:
    error = evaluation.calibration_error
    figures = {
        "Right first time": percent(evaluation.top1),
        "Right within three": percent(evaluation.top3),
        "Right when it answers": percent(evaluation.precision),
        "Calibration error": percent(None) if error is None else f"{error:.3f}",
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
        "They count only here, and any match is wrong."
    )
    rows = ((verdict, bar(share)) for verdict, share in evaluation.stranger_verdicts.items())
    return section("Strangers", note, table(("Verdict", "Share"), rows))


def _confusions(evaluation: Evaluation) -> Element:
    labels = {each.concept: each.label for each in evaluation.concepts}

    def label(iri: str) -> str:
        return labels.get(iri) or unquote(re.split("[#/:]", iri)[-1])

    rows = (
        (f"{label(each.concept)} \N{RIGHTWARDS ARROW} {label(each.taken_for)}", str(each.count))
        for each in evaluation.confused
    )
    note = "More examples of these pairs would help most."
    return section("Most confused", note, table(("Concept, and what came first", "Photos"), rows))


def _concepts(evaluation: Evaluation) -> Element:
    headings = ("Concept", "Photos", "Right first time", "Answered match", "Matches to it right")
    rows = (
        (each.label, f"{each.queries:,}", bar(each.top1), bar(each.matched), bar(each.precision))
        for each in sorted(evaluation.concepts, key=lambda each: (each.top1, each.matched))
    )
    return section("Concepts", "The weakest come first.", table(headings, rows))
