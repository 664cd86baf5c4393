"""`sia learn`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sia import terminal
from sia.cli import options, teaching
from sia.cli.changes import DryRun, show
from sia_shared.domain.descriptors import Profile
from sia_shared.errors import BadInput

commands = typer.Typer()


@commands.command(rich_help_panel="Teach")
def learn(
    name: options.Name,
    folder: Annotated[
        options.Place | None,
        typer.Argument(parser=options.place, help="A folder a concept, on disk or s3://."),
    ] = None,
    profile: Annotated[Profile | None, typer.Option(help="balanced, for a new collection.")] = None,
    ontology: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            callback=options.unpiped,
            help="A vocabulary: OWL, SKOS, a table or a list.",
        ),
    ] = None,
    wordnet: Annotated[
        bool | None, typer.Option(help="Take hierarchy and glosses from WordNet.")
    ] = None,
    labels: teaching.Labels = None,
    keywords: teaching.Keywords = False,
    facet: teaching.Facets = None,
    several: teaching.Several = None,
    boxes: options.Boxes = None,
    column: options.Column = None,
    override: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FOLDER=CONCEPT", help="A WordNet id or word, an IRI, a folder's path, or none."
        ),
    ] = None,
    language: Annotated[str | None, typer.Option(help="Of the labels; en at first.")] = None,
    precision: Annotated[
        float | None, typer.Option(help="The share of answers that should be right; 0.95 at first.")
    ] = None,
    factor: Annotated[
        list[str] | None,
        typer.Option(metavar="DESCRIPTOR=N", help="Strengthen one, or silence it with 0."),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A model of your own in SIA_MODELS, or none."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the examples whose files have been deleted.")
    ] = False,
    dry_run: DryRun = False,
    wait: Annotated[
        bool, typer.Option(help="Until all names of a large vocabulary are encoded.")
    ] = True,
    json: options.Json = False,
) -> None:
    """Make a collection from photos, names or both, or bring one up to date with its folders.

    Settings are remembered.
    """
    from sia.cli import reports
    from sia.client.base import opened
    from sia.client.learning import source_of
    from sia.client.syllabus import Syllabus

    if folder and not folder.is_dir():
        raise BadInput(f"{folder} is not a folder")
    if ontology:
        opened(ontology).close()
    if prune and not (folder or labels):
        raise BadInput("--prune needs the folder, or the --labels, that the examples came from")
    labelling = teaching.Labelling(folder, labels, keywords, boxes, column, ontology)
    given = {"wordnet": wordnet, "language": language, "precision": precision}
    changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    overrides, factors = options.pairs(override, "FOLDER=CONCEPT"), _factors(factor)
    if model:
        changes["models"] = tuple(dict.fromkeys(each for each in model if each != "none"))
    with options.connect(follow=True) as client:
        if not (folder or labels or ontology):
            client.collection(name)  # with nothing to learn from, a mistyped name makes nothing
        syllabus = Syllabus.of(client, name).asking(facet, several=several)
        inputs = labelling.inputs(syllabus) if folder or labels else None
        before = syllabus.before
        changes |= syllabus.changes
        changes["overrides"] = {k: v for k, v in (before.overrides | dict(overrides)).items() if v}
        dropped = set(before.models) - set(changes.get("models", before.models))
        changes["factors"] = {n: f for n, f in before.factors.items() if n not in dropped} | factors
        with inputs.following("Learning") if inputs else terminal.progress("Learning") as each:
            learned = client.learn(
                name,
                inputs.photos if inputs else (),
                profile=profile,
                ontology=ontology,
                columns=labelling.columns(syllabus)["ontology"],
                settings=changes,
                source=source_of(place) if (place := labels or folder) else None,
                prune=prune,
                dry_run=dry_run,
                each=each,
                wait=wait,
            )
        if dry_run and learned.vocabulary and not json:
            reports.vocabulary(learned.vocabulary)
        elif not json:
            reports.learned(client.collection(name), learned, client.concepts(name))
            if learned.change and (learned.change.undo or not learned.change.revision):
                terminal.say()
    show(name, learned, json)
    raise typer.Exit(1 if inputs and inputs.failed else 0)


def _factors(given: list[str] | None) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in options.pairs(given, "DESCRIPTOR=N")}
    except ValueError:
        raise BadInput("a factor is a number, as in --factor cld=0") from None
