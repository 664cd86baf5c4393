"""The table of docs/labels.md, on what an object file's boxes add: `python -m benchmarks.boxes`."""

import csv
from dataclasses import dataclass
from functools import cached_property

from benchmarks.accuracy import table
from benchmarks.keywords import COLUMNS, Keywords, names_of, voc
from benchmarks.photos import vectors
from sia.catalogue.objects import SMALLEST
from sia_ranker.index.examples import Example
from sia_ranker.several.fit import fit
from sia_shared.wire.reports import Tuning
from tests.needs import DATA


@dataclass(frozen=True)
class Marked(Keywords):
    """Taught by `objects`: a path, a box or None, and a folder each."""

    objects: tuple = ()

    @cached_property
    def fitted(self):
        examples = [
            Example(
                f"{path.name}/{box}/{folder}",
                self.vocabulary.concept(folder),
                vectors(path, self.profile, example=True, box=box),
                photo=f"{path}/{box}",
                picture=str(path),
                boxed=bool(box),
            )
            for path, box, folder in self.objects
        ]
        taxonomy = self.vocabulary.taxonomy
        return fit(examples, taxonomy, Tuning(profile=self.profile), names_of(taxonomy))


def boxes_in(photos):
    paths = {each.path.name: each.path for each in photos}
    with (DATA / "voc" / "objects.csv").open() as file:
        for row in csv.DictReader(file):
            box = tuple(int(row[side]) for side in ("x", "y", "width", "height"))
            if row["file"] in paths and row["difficult"] == "0" and min(box[2:]) >= SMALLEST:
                yield paths[row["file"]], box, (row["concept"],)


if __name__ == "__main__":
    shown = voc("examples")
    whole = [(each.path, None, folder) for each in shown for folder in each.keywords]
    boxes = list(boxes_in(shown))
    kinds = {
        f"{len(shown)} photos and their {len(boxes)} boxes": whole + boxes,
        "the boxes alone": boxes,
    }
    taught = {title: Marked.of("voc", shown, objects=(*each,)) for title, each in kinds.items()}
    table("Taught by", COLUMNS, {t: each.score(voc("queries")) for t, each in taught.items()})
