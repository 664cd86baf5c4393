"""Made-up images: each is its concept's look, plus noise."""

import zlib

import numpy as np

from sia_ranker.index.examples import Example
from sia_ranker.names.table import Names
from sia_ranker.names.wording import Wording
from sia_ranker.space.distances import unit
from sia_shared.domain.descriptors import DESCRIPTORS, NAMING, PROFILES
from sia_shared.domain.taxonomy import Concept, Taxonomy


def _normal(*key):
    random = np.random.default_rng(zlib.crc32(repr(key).encode()))
    return random.standard_normal(sum(each.length for each in DESCRIPTORS.values()), np.float32)


def image(look, shot=0, *, noise=0.6, telling=("vit", "dino"), views=1, profile="fast"):
    """Only the `telling` descriptors show the look. Looks joined by "+" are blended."""
    signal, grain = unit(sum(_normal(part) for part in look.split("+"))), _normal(look, shot)
    signal *= len(signal) ** 0.5
    vectors, start = {}, 0
    for name in PROFILES[profile]:
        descriptor = DESCRIPTORS[name]
        part = slice(start, start := start + descriptor.length)
        values = signal[part] + noise * grain[part] if name in telling else grain[part]
        if descriptor.family == "learned":
            others = [values + 0.3 * _normal(look, shot, view)[part] for view in range(1, views)]
            values = unit(np.array([values, *others]))
        else:
            values = (3.5 + 1.5 * values).clip(0, 7).round()
        vectors[name] = values.astype(descriptor.dtype)
    return vectors


def text(look, fit=0.17):
    """A text that fits images of this look about as well as a good name fits a photo."""
    return fit * image(look, noise=0, telling=[NAMING], profile="balanced")[NAMING][0]


def names(known, meanings=None, rivals=()):
    """Each concept's name describes the look of that name, or else the one in `meanings`."""
    looks = {iri: iri for iri in known.concepts if iri != known.root} | (meanings or {})
    worded = [Wording(iri, iri, looks[iri], iri, iri in known.children) for iri in looks]
    worded += [Wording(look, look, look, known.root) for look in rivals]
    return Names.of(worded, {each.sentence: text(each.sentence) for each in worded})


def examples(sizes, **how):
    """So many of each concept. Their shots count from 1000, so they are never queries."""
    return [
        Example(f"{name}/{n}", name, image(name, 1000 + n, **how), file=f"{name}/{n}.jpg")
        for name, size in sizes.items()
        for n in range(size)
    ]


def taxonomy(concepts, parents=None, retired=(), root="root"):
    """`parents` maps a concept to those above it. The others are below the root."""
    parents = parents or {}
    every = {*concepts, *parents, *(parent for above in parents.values() for parent in above)}
    above = {name: parents.get(name, (root,)) for name in sorted(every)} | {root: ()}
    return Taxonomy(
        root,
        {
            name: Concept(iri=name, name=name, label=name, parents=up, retired=name in retired)
            for name, up in above.items()
        },
    )
