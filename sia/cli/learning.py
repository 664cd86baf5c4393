"""`sia learn` and `forget`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sia import terminal
from sia.cli import options, teaching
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
        typer.Option(metavar="FILE", help="A vocabulary: OWL, SKOS, a table or a list."),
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
        typer.Option(metavar="FOLDER=CONCEPT", help="A WordNet id or word, an IRI, or none."),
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
    wait: Annotated[
        bool, typer.Option(help="Until all names of a large vocabulary are encoded.")
    ] = True,
    json: options.Json = False,
) -> None:
    """Make a collection from photos, names or both, or add to one. Settings are remembered."""
    from sia.cli import reports
    from sia.client.base import opened
    from sia.client.syllabus import Syllabus

    if folder and not folder.is_dir():
        raise BadInput(f"{folder} is not a folder")
    if ontology:
        opened(ontology).close()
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
        changes["overrides"] = before.overrides | dict(overrides)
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
                each=each,
                wait=wait,
            )
        if json:
            terminal.json(learned)
        else:
            reports.learned(client.collection(name), learned, client.concepts(name))
    raise typer.Exit(1 if inputs and inputs.failed else 0)


@commands.command(rich_help_panel="Teach")
def forget(
    name: options.Name,
    concept: Annotated[str | None, typer.Option(help="With everything below it.")] = None,
    example: Annotated[str | None, typer.Option(help="Its file, or its id.")] = None,
) -> None:
    """Remove an example, or all of a concept's, and fit again."""
    from sia.cli import reports

    if bool(concept) == bool(example):
        raise BadInput("give either --concept or --example")
    with options.connect() as client, terminal.progress("Fitting"):
        if concept:
            learned = client.forget_concept(name, concept)
        else:
            ids = [each.id for each in client.examples(name) if example in (each.id, each.file)]
            if len(ids) != 1:
                which = (
                    f"give one id: {', '.join(ids)}" if ids else "see `sia collections examples`"
                )
                raise BadInput(f"{name} has {len(ids)} examples called {example}; {which}")
            learned = client.forget_example(name, ids[0])
        collection, nodes = client.collection(name), client.concepts(name)
    reports.learned(collection, learned, nodes)


def _factors(given: list[str] | None) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in options.pairs(given, "DESCRIPTOR=N")}
    except ValueError:
        raise BadInput("a factor is a number, as in --factor cld=0") from None
