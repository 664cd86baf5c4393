"""What one would script around SigLIP 2 in an afternoon. Both use the vectors that SIA computes."""

import re

import numpy as np

from benchmarks.photos import text
from sia_ranker.space.distances import unit
from sia_ranker.space.features import joined
from sia_shared.domain.descriptors import NAMING


def by_names(photos):
    """The top-1 accuracy of the concept whose prompt is nearest."""
    concepts = photos.taxonomy.concepts

    def prompt(iri):
        name, kind = concepts[iri].label, concepts[concepts[iri].parents[0]].label
        return text(re.sub(r"[\s_\-]+", " ", f"a photo of a {name}, a type of {kind}.").lower())

    return _accuracy(photos, {iri: prompt(iri) for iri in map(photos.concept, photos.folders)})


def by_means(photos):
    """The top-1 accuracy of the concept whose examples' mean is nearest."""
    examples = photos.examples("balanced")
    concepts = np.array([example.concept for example in examples])
    rows = joined([NAMING], [example.vectors for example in examples])
    return _accuracy(photos, {iri: unit(rows[concepts == iri].mean(axis=0)) for iri in {*concepts}})


def _accuracy(photos, vectors):
    images, truths = zip(*photos.queries("balanced"), strict=True)
    cosines = joined([NAMING], images) @ np.array([*vectors.values()], np.float32).T
    return np.mean(np.array([*vectors])[cosines.argmax(axis=1)] == truths)
