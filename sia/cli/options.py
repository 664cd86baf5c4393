"""Options that several commands share, and the client that they all speak through."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sia_shared.errors import BadInput
from sia_shared.formats import FORMATS, PER_IMAGE

if TYPE_CHECKING:
    from sia.client import Client
    from sia.sources.places import Place as Place
else:
    Place = object  # Typer takes no union


def place(text: str) -> Place:
    """Parses a path that may be `s3://bucket/prefix`."""
    from sia.sources.places import place_of

    return place_of(text)


def unpiped(context: typer.Context, path: Path | None) -> Path | None:
    """The path, or for a pipe a copy that lasts as long as the command: some are read twice."""
    if not (path and path.is_fifo()) or context.resilient_parsing:
        return path
    copy = Path(context.with_resource(TemporaryDirectory(prefix="sia-")), "piped")
    copy.write_bytes(path.read_bytes())
    return copy


_PER_IMAGE = " and ".join(PER_IMAGE)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The collection.")]
Id = Annotated[str, typer.Argument(metavar="IMAGE", help="An annotation's id, or its file.")]
Paths = Annotated[
    list[Place],
    typer.Argument(metavar="PATH...", parser=place, help="Files, folders or s3://bucket/prefix."),
]
Collection = Annotated[
    str | None,
    typer.Option("--collection", "-c", help="By default SIA_COLLECTION, else the only one."),
]
Format = Annotated[
    Literal["table", *FORMATS] | None,  # type: ignore[valid-type]
    typer.Option(
        "--format",
        "-f",
        help=f"By default the suffix of --output, or table. {_PER_IMAGE} are one file an image.",
    ),
]
Output = Annotated[
    Place | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        parser=place,
        help=f"A file, or a folder for {_PER_IMAGE}. It may be in a bucket.",
    ),
]
Base = Annotated[
    str | None,
    typer.Option(metavar="URL", help="For label-studio and jsonld: where the photos' folder is."),
]
Boxes = Annotated[
    Path | None,
    typer.Option(
        metavar="TABLE", callback=unpiped, help="Where to look: file, x, y, width, height."
    ),
]
Column = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=HEADING", help="Which column of a table plays which part."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


@contextmanager
def connect(*, follow: bool = False) -> Iterator["Client"]:
    """The gateway at SIA_URL, or else the system of SIA_HOME.

    Its downloads are reported meanwhile, and with `follow` its long work on collections too.
    """
    import sia
    from sia.cli.following import following
    from sia_shared import settings

    with sia.Client() if settings.load().url else sia.local() as client, following(client, follow):
        yield client


def temporary() -> bool:
    """Whether the system that `connect` has reached stops once no command is using it."""
    from sia.system.home import Home
    from sia_shared import settings

    current = settings.load()
    running = None if current.url else Home(current.home).running()
    return bool(running and running.temporary)


def format_for(format: str | None, output: Place | None) -> str:
    """The format that was asked for, else the one that the output's suffix names, else a table."""
    suffix = output.suffix[1:].lower() if output else ""
    return format or (suffix if suffix in FORMATS and suffix not in PER_IMAGE else "table")


def pairs(given: list[str] | None, form: str) -> list[tuple[str, str]]:
    parts = [each.partition("=") for each in given or ()]
    if wrong := next((name for name, sign, _ in parts if not sign), None):
        raise BadInput(f"{wrong!r} should look like {form}")
    return [(name.strip(), value.strip()) for name, _, value in parts]


def columns(given: list[str] | None, **tables: Path | None) -> dict[str, dict[str, str]]:
    """What `--column` says of each option's table."""
    from sia.catalogue.reading import columns_by_table

    return columns_by_table(dict(pairs(given, "ROLE=HEADING")), tables)


def numbers(text: str, form: str, *, count: int | None = None) -> Any:
    """Whole numbers between commas or spaces: `count` of them, or else any number of pairs."""
    words = text.replace(",", " ").split()
    fits = len(words) == count if count else words and len(words) % 2 == 0
    if not fits or not all(word.isdecimal() for word in words):
        raise BadInput(f"{text!r} should look like {form}")
    values = tuple(map(int, words))
    return values if count else tuple(zip(values[::2], values[1::2], strict=True))
