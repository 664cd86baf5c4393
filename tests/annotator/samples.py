"""Small taxonomies and annotations that the annotator's tests share."""

from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

import numpy as np

from sia_annotator.ontology.build import build
from sia_shared.domain.annotation import Annotation, Label, Metadata, Region
from sia_shared.domain.descriptors import DESCRIPTORS

STARTER = (files("sia_shared") / "starter" / "dogs.csv").read_bytes()


def built(*folders, vocabulary=None, collection="things", overrides=None, previous=None, **options):
    return build(
        collection=collection,
        vocabulary=vocabulary.encode() if isinstance(vocabulary, str) else vocabulary,
        folders=[tuple(each.split("/")) if isinstance(each, str) else each for each in folders],
        overrides=overrides or {},
        previous=previous,
        **options,
    )


def of_folder(taxonomy, folder):
    return taxonomy.resolve(taxonomy.concept_of(tuple(folder.split("/"))))


def named(taxonomy, name):
    return taxonomy.resolve(taxonomy.find(name))


def paths(vocabulary, **columns):
    """Each concept's labels from the top, joined by slashes, without a root that was made up."""
    taxonomy, _ = built(vocabulary=vocabulary, columns=columns)
    found = (taxonomy.resolve(iri).path[taxonomy.made_up_root :] for iri in taxonomy.concepts)
    return sorted("/".join(path) for path in found if path)


def notes(vocabulary, **columns):
    return "\n".join(built(vocabulary=vocabulary, columns=columns)[1].notes)


@cache
def dogs():
    return built(vocabulary=STARTER, collection="dogs")[0]


def finding(name, taxonomy):
    found = {"verdict": "unknown", "confidence": 0.0, "concept": None}
    if name:
        found = {"verdict": "match", "confidence": 0.9, "concept": named(taxonomy or dogs(), name)}
    return found | {"labels": (Label(facet="concept", **found),)}


def annotation(name, taxonomy=None, **fields):
    plain = {
        "id": "a1",
        "file": "photos/dog.jpg",
        "collection": "dogs",
        "revision": 1,
        "facets": ("concept",),
        "created": datetime(2024, 5, 6, 7, 8, 9, 123456, UTC),
        "metadata": Metadata(width=640, height=480),
    }
    return Annotation(**finding(name, taxonomy) | plain | fields)


def region(name, box=(10, 20, 30, 40), taxonomy=None):
    return Region(**finding(name, taxonomy), box=box, area=0.2)


def vectors():
    """Every descriptor, counting 0 to 7 over and over."""
    counting = {name: np.arange(each.length) % 8 for name, each in DESCRIPTORS.items()}
    return {name: vector.astype(DESCRIPTORS[name].dtype) for name, vector in counting.items()}
