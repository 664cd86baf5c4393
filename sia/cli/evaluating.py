"""`sia evaluate`, and what it prints."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sia import terminal
from sia.cli import options, teaching
from sia.terminal import percent, say, table

if TYPE_CHECKING:
    from sia_shared.wire.evaluation import Evaluation

commands = typer.Typer()
FEW = 8


@commands.command(rich_help_panel="Teach")
def evaluate(
    name: options.Name,
    folder: Annotated[
        options.Place,
        typer.Argument(parser=options.place, help="Other photos, in a folder a concept."),
    ],
    boxes: options.Boxes = None,
    column: options.Column = None,
    labels: teaching.Labels = None,
    keywords: teaching.Keywords = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write an HTML page with the thesis's experiments."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Measure a collection on labelled photos. Stores and teaches nothing."""
    from sia.client.syllabus import Syllabus

    labelling = teaching.Labelling(folder, labels, keywords, boxes, column)
    with options.connect() as client:
        syllabus = Syllabus(client.collection(name).settings, client.concepts(name), {})
        inputs = labelling.inputs(syllabus, testing=True)
        with inputs.following("Evaluating") as each:
            evaluation = client.evaluate(name, inputs.photos, experiments=bool(report), each=each)
    evaluation = _with_unlabelled(evaluation, inputs.unlabelled)
    (terminal.json if json else show)(evaluation)
    if report:
        from sia.report import write

        terminal.note(f"Report: {write(evaluation, report, name)}")
    raise typer.Exit(1 if inputs.failed else 0)


def show(found: "Evaluation") -> None:
    for place, each in enumerate(found.facets.values()):
        if len(found.facets) > 1:
            if place:
                say()
            say(f"Facet {each.facet}")
        if each.concepts:
            (_several if each.several else _one_answer)(each)
        _the_rest(each)


def _with_unlabelled(found: "Evaluation", count: int) -> "Evaluation":
    """Counting also the rows and photos that were never sent, since they have no label."""
    facets = {name: _with_unlabelled(each, count) for name, each in found.facets.items()}
    return replace(found, unlabelled=found.unlabelled + count, facets=facets)


def _one_answer(found: "Evaluation") -> None:
    concepts = (
        (found.labels[e.concept], e.queries, *map(percent, (e.top1, e.matched, e.precision)))
        for e in found.concepts
    )
    table(("Concept", "Photos", "Top-1", "Matched", "Precision"), concepts)
    _explain(
        "Top-1: of its photos, those whose first candidate is right.",
        "Matched: of its photos, those that got a match, right or wrong.",
        "Precision: of all the photos matched to it, those that show it.",
    )
    verdicts = (
        (verdict, each.count, percent(each.coverage), percent(each.precision))
        for verdict, each in found.verdicts.items()
    )
    table(("Verdict", "Photos", "Share", "Precision"), verdicts)
    say()
    say(f"{found.queries:,} photos of known concepts, {found.profile} profile")
    say(f"Top-1 {percent(found.top1)}, top-3 {percent(found.top3)}")
    say(f"Recall {percent(found.recall)}: of those photos, the ones that got the right match")
    if found.calibration_error is not None:
        say(f"Calibration error {found.calibration_error:.3f}: how far confidence is from accuracy")


def _several(found: "Evaluation") -> None:
    concepts = (
        (
            found.labels[each.concept],
            each.queries,
            *map(percent, (each.precision, each.recall, each.average_precision)),
        )
        for each in found.concepts
    )
    table(("Concept", "Photos", "Precision", "Recall", "Average precision"), concepts)
    _explain(
        "Precision: of the photos given this label, those that show it.",
        "Recall: of its photos, those that were given it.",
        "Average precision: 100% if its probability puts its photos ahead of all others.",
    )
    say(f"{found.queries:,} photos of known concepts, {found.profile} profile")
    say(f"Mean average precision {percent(found.mean_average_precision)}")
    say(f"Recall {percent(found.recall)}: of the true labels, those that were given")


def _the_rest(found: "Evaluation") -> None:
    if found.precision is not None:
        given = "labels given" if found.several else "answers that name a concept"
        say(f"Precision {percent(found.precision)}: of all the {given}, those that are right")
    if found.strangers:
        shares = ", ".join(f"{v} {percent(share)}" for v, share in found.stranger_verdicts.items())
        say(f"Photos of none of the concepts: {found.strangers:,} ({shares})")
    if wrong := list(found.stranger_matches.items())[:FEW]:
        say("  wrongly matched as " + ", ".join(f"{found.labels[i]} ({n})" for i, n in wrong))
    if found.examples:
        say(f"Left out, since they are examples already: {found.examples:,}")
    if found.unlabelled:
        say(f"Left out, since they have no concept: {found.unlabelled:,}")
    if not (found.queries or found.strangers):
        say("No photo is left to measure with. Give other photos, in a folder a concept.")


def _explain(*columns: str) -> None:
    for line in columns:
        say(f"  {line}")
    say()
