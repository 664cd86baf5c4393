"""A small taxonomy and annotations of it, for tests of what reads annotations."""

import io
import zipfile
from dataclasses import replace
from datetime import UTC, datetime

from sia_shared.domain.annotation import Annotation, Metadata, Region
from sia_shared.domain.taxonomy import Concept, Taxonomy
from sia_shared.errors import NotFound
from sia_shared.formats import render
from sia_shared.formats.legend import legend_of
from sia_shared.formats.lookup import Lookup

NS = "https://example.org/animals#"
AWKWARD = ["=1+1", "<b>&", "a|b", "a/b", "50% off", 'say "hi", twice', "[red]x[/]", "柴犬 é"]


def _concept(name, parent=None, **more):
    parents = (NS + parent,) if parent else ()
    return Concept(iri=NS + name, name=name, label=name.replace("_", " "), parents=parents, **more)


CONCEPTS = [
    _concept("animal"),
    _concept("cat", "animal", synonyms=("Katze",), properties={"source": ("shelter",)}),
    _concept("dog", "animal", properties={"hasSize": ("large",)}),
    _concept("terrier", "dog", properties={"hasSize": ("small",)}),
    _concept("cairn", "terrier", definition="a small, rough-coated terrier"),
    _concept("retriever", "dog"),
    _concept("golden_retriever", "retriever", properties={"coat colour": ("pale gold",)}),
    _concept("black_and_tan_coonhound", "dog"),
    _concept("skye", "animal", retired=True, replaced_by=NS + "cairn"),
]
TAXONOMY = Taxonomy(NS + "animal", {concept.iri: concept for concept in CONCEPTS})


def _finding(name):
    if name is None:
        return {"verdict": "unknown", "confidence": 0.0, "concept": None}
    verdict = "broader" if NS + name in TAXONOMY.children else "match"
    return {"verdict": verdict, "confidence": 0.93, "concept": TAXONOMY.resolve(NS + name)}


def region(name, box=(10, 20, 30, 40), **changes):
    return Region(**_finding(name) | {"box": box, "area": 0.1} | changes)


def annotation(name="cairn", file="a/1.jpg", **changes):
    defaults = {
        "id": f"id-{name}",
        "file": file,
        "collection": "animals",
        "revision": 1,
        "created": datetime(2026, 3, 4, 5, 6, 7, tzinfo=UTC),
        "metadata": Metadata(width=640, height=480),
    }
    return Annotation(**_finding(name) | defaults | changes)


def labelled_as(label, **changes):
    concept = replace(TAXONOMY.resolve(NS + "cat"), label=label, path=("animal", label))
    return annotation("cat", concept=concept, **changes)


def lookup(taxonomy=TAXONOMY, masks=None, base=None):
    """`masks` has PNGs by a drawn region's position, and the foreground under None."""

    def mask(id, region):
        if region not in (masks or {}):
            raise NotFound("no mask")
        return masks[region]

    return Lookup(legend=lambda: legend_of(taxonomy), mask=mask, base=base)


def written(format, annotations, taxonomy=TAXONOMY, **more):
    return b"".join(render(format, annotations, lookup(taxonomy, **more)))


def as_text(document):
    """A document's text, or that of a workbook's first sheet."""
    if zipfile.is_zipfile(file := io.BytesIO(document)):
        document = zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    return document.decode()


def taxonomy_with(*concepts):
    """The animals, and further concepts named 0, 1 and so on, each given by its other fields."""
    added = (
        Concept(**{"iri": f"{NS}{n}", "name": str(n), "parents": (NS + "cat",)} | each)
        for n, each in enumerate(concepts)
    )
    return Taxonomy(TAXONOMY.root, TAXONOMY.concepts | {each.iri: each for each in added})
