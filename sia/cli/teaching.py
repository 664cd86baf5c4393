"""The options that say what photos show, and the photos that they give."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sia import terminal
from sia.cli import options
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from sia.cli.inputs import Inputs
    from sia.client.syllabus import Syllabus
    from sia.sources.places import Place

Labels = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        callback=options.unpiped,
        help="In place of folders: a table, COCO or Pascal VOC.",
    ),
]
Keywords = Annotated[
    bool, typer.Option("--keywords", help="In place of folders: the photos' own keywords.")
]
Facets = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME[:several]",
        help="A question to ask of each photo: a column, a top folder or a concept.",
    ),
]
Several = Annotated[bool | None, typer.Option(help="Give a photo every concept that it shows.")]


@dataclass(frozen=True)
class Labelling:
    """Where the labels of a command's photos are. Raises at once if that cannot be."""

    folder: "Place | None"
    labels: Path | None
    keywords: bool
    boxes: Path | None
    column: list[str] | None
    ontology: Path | None = None

    def __post_init__(self) -> None:
        if self.keywords and self.labels:
            raise BadInput("give either --keywords or --labels; a second command can add the other")
        if self.keywords and not self.folder:
            raise BadInput("--keywords needs the folder that holds the photos")
        if self.labels and not self.labels.exists():
            raise BadInput(f"cannot read {self.labels}: No such file or directory")

    def columns(self, syllabus: "Syllabus") -> dict[str, dict[str, str]]:
        """What `--column` says of each option's table."""
        from sia.catalogue.columns import layout_for
        from sia.catalogue.reading import columns_by_table

        tables = {"labels": self.labels, "boxes": self.boxes, "ontology": self.ontology}
        layouts = {"labels": layout_for(each.name for each in syllabus.facets.values())}
        return columns_by_table(dict(options.pairs(self.column, "ROLE=HEADING")), tables, layouts)

    def inputs(self, syllabus: "Syllabus", *, testing: bool = False) -> "Inputs":
        """The photos with their labels. For `testing`, all keywords count, and no region does."""
        from sia.catalogue import keyworded, labelled
        from sia.catalogue.copies import gathered
        from sia.catalogue.reading import Labelled
        from sia.cli.inputs import Inputs
        from sia.files import Walk

        columns, facets = self.columns(syllabus), [str(f) for f in syllabus.facets.values()]

        def label(walk: Walk) -> Labelled:
            if self.labels:
                return labelled(
                    self.labels,
                    self.folder,
                    columns=columns["labels"],
                    facets=facets,
                    regions=not (testing or self.boxes),
                    note=terminal.note,
                )
            is_known = bool if testing or self.ontology else syllabus.knows
            with terminal.progress("Reading keywords"):
                return keyworded(
                    walk, facets=syllabus.after.facets, is_known=is_known, note=terminal.note
                )

        paths = [self.folder] if self.folder else []
        inputs = Inputs(
            paths, self.boxes, label if self.labels or self.keywords else None, columns=columns
        )
        if testing or not syllabus.is_plain:
            inputs.photos = once = gathered(inputs.photos)
            inputs.count = once.__len__
        return inputs
