"""`sia concepts`: looking at a collection's concepts, and editing them."""

from typing import TYPE_CHECKING, Annotated

import typer

from sia import terminal
from sia.cli import options
from sia.cli.changes import DryRun, edit, show
from sia_shared.errors import BadInput
from sia_shared.wire.changes import Edit

if TYPE_CHECKING:
    from sia_shared.wire.api import Node

commands = typer.Typer()
group = typer.Typer(
    help="List a collection's concepts, or edit them. Edits outlast later learning.",
    no_args_is_help=True,
)
commands.add_typer(group, name="concepts", rich_help_panel="Teach")

Concept = Annotated[str, typer.Argument(help="Its name, its path (Fruit/Orange) or its IRI.")]
Parent = Annotated[str | None, typer.Argument(help="By default it goes at the top.")]
ParentOption = Annotated[str | None, typer.Option("--parent", "--under", help="Or name it so.")]


@group.command("list")
def tree(name: options.Name, json: options.Json = False) -> None:
    """Show them as a tree, with their counts."""
    with options.connect() as client:
        nodes = client.concepts(name)
    if json:
        terminal.json(nodes)
        return
    rows = ((("  " * depth) + e.label, e.examples, e.annotations) for depth, e in _outline(nodes))
    terminal.table(("Concept", "Examples", "Annotations"), rows)


@group.command()
def add(
    name: options.Name,
    concept: Annotated[str, typer.Argument(help="Its name.")],
    parent: Parent = None,
    under: ParentOption = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="An example to move into it.")
    ] = None,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """Add a concept. With examples of another, this splits that one."""
    asked = Edit(
        action="add", concept=concept, to=_one(parent, under), examples=tuple(example or ())
    )
    edit(name, [asked], dry_run, json)


@group.command()
def rename(
    name: options.Name,
    concept: Concept,
    new_name: str,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """Give a concept another name. It keeps its IRI."""
    edit(name, [Edit(action="rename", concept=concept, to=new_name)], dry_run, json)


@group.command()
def move(
    name: options.Name,
    concept: Concept,
    parent: Parent = None,
    under: ParentOption = None,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """Put a concept, with all below it, under another."""
    edit(name, [Edit(action="move", concept=concept, to=_one(parent, under))], dry_run, json)


@group.command()
def merge(
    name: options.Name,
    concepts: Annotated[
        list[str], typer.Argument(metavar="CONCEPT... INTO", help="The last one stays.")
    ],
    into: Annotated[str | None, typer.Option(help="Or name it so.")] = None,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """Make concepts part of another, with their examples, annotations and corrections."""
    *merged, heir = [*concepts, into] if into else concepts
    if not merged:
        raise BadInput(f"merge {heir} into which concept? Name that one last")
    edit(name, [Edit(action="merge", concept=each, to=heir) for each in merged], dry_run, json)


@group.command()
def delete(
    name: options.Name, concept: Concept, dry_run: DryRun = False, json: options.Json = False
) -> None:
    """Remove a concept and all below it, with their examples. Its folder is then left out."""
    edit(name, [Edit(action="delete", concept=concept)], dry_run, json)


@group.command("move-examples")
def move_examples(
    name: options.Name,
    to: Annotated[str, typer.Option(metavar="CONCEPT", help="The concept that they show.")],
    examples: Annotated[list[str] | None, typer.Argument(help="Their files, or their ids.")] = None,
    origin: Annotated[
        str | None,
        typer.Option("--from", metavar="CONCEPT", help="All of its examples, or those named."),
    ] = None,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """Make examples show another concept, though their files stay where they are."""
    if not (examples or origin):
        raise BadInput("name the examples to move, or give --from")
    asked = Edit(action="move examples", concept=origin, examples=tuple(examples or ()), to=to)
    edit(name, [asked], dry_run, json)


@group.command()
def overrides(
    name: options.Name,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="FOLDER", help="Forget the override of this folder.")
    ] = None,
    dry_run: DryRun = False,
    json: options.Json = False,
) -> None:
    """List what `sia learn --override` has said that folders mean, or remove some of it."""
    from sia_shared.words.iris import slug

    with options.connect() as client:
        stated = client.collection(name).settings.overrides
        if not remove:
            if json:
                terminal.json(stated)
            elif stated:
                terminal.table(("Folder", "Means"), stated.items())
            else:
                terminal.say(f"{name} has no overrides")
            return
        if unknown := [each for each in remove if slug(each) not in map(slug, stated)]:
            raise BadInput(f"{unknown[0]} has no override; these do: {', '.join(stated) or 'none'}")
        left = {
            key: meaning for key, meaning in stated.items() if slug(key) not in map(slug, remove)
        }
        with terminal.progress("Fitting"):
            learned = client.learn(name, settings={"overrides": left}, dry_run=dry_run)
    show(name, learned, json)


def _one(parent: str | None, option: str | None) -> str | None:
    if parent and option:
        raise BadInput("give the parent once")
    return parent or option


def _outline(nodes: "list[Node]") -> "list[tuple[int, Node]]":
    """Each concept with its depth, once, after the first of its parents."""
    children: dict[str | None, list[Node]] = {}
    for node in sorted(nodes, key=lambda each: each.label.casefold(), reverse=True):
        children.setdefault(next(iter(node.parents), None), []).append(node)
    lines, waiting = [], [(0, each) for each in children.get(None, [])]
    while waiting:
        lines.append(line := waiting.pop())
        waiting += [(line[0] + 1, each) for each in children.get(line[1].iri, [])]
    return lines
