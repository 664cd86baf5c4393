"""Fits each facet of a collection to its own examples and names."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import msgspec

from sia_ranker.facets.model import CollectionModel, FittedFacet, by_facet
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.several.fit import fit as fit_several
from sia_shared.domain.descriptors import NAMING, SUBJECT
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.wire.reports import Tuning


def fit_facets(
    examples: Sequence[Example],
    taxonomy: Taxonomy,
    tuning: Tuning,
    names: Mapping[str, Names],
    earlier: CollectionModel | None = None,
) -> CollectionModel:
    """A model for each facet that has a positive example or a name. `names` are by facet.

    A facet is taken over from the `earlier` model if nothing that it depends on has changed.
    """
    known = {each.inputs: each for each in earlier.facets.values()} if earlier else {}
    dealt, fitted = by_facet(examples, taxonomy), {}
    shared = _shared_photos(dealt.values())
    for facet in taxonomy.facets:
        branch = taxonomy.within(facet)
        own = [each for each in dealt[facet.name] if not taxonomy.concepts[each.concept].retired]
        named = names.get(facet.name, NO_NAMES) if NAMING in tuning.audible else NO_NAMES
        if not named.concepts and all(each.negative for each in own):
            continue
        tuned = replace(tuning, subject=False) if facet.several else tuning
        typical = _are_typical(own, shared)
        inputs = _digest(own, branch, named, facet, tuned, typical)
        if same := known.get(inputs):
            fitted[facet.name] = same.holding(same.model.with_names(named))
        elif facet.several:
            tagger, report = fit_several(own, branch, tuned, named)
            fitted[facet.name] = FittedFacet(inputs, named.wordings, report, several=tagger)
        else:
            model, report = fit(own, branch, tuned, named, typical=typical)
            fitted[facet.name] = FittedFacet(inputs, named.wordings, report, model)
    weighed = any(each.report.weights.get(name) for each in fitted.values() for name in SUBJECT)
    return CollectionModel(tuning.profile, replace(tuning, subject=weighed).descriptors, fitted)


def _shared_photos(facets: Iterable[Sequence[Example]]) -> set[str]:
    """The photos that are labelled in more than one facet."""
    photos = ({each.photo for each in own if each.photo and not each.negative} for own in facets)
    return {photo for photo, count in Counter(chain.from_iterable(photos)).items() if count > 1}


def _are_typical(examples: Sequence[Example], shared: Collection[str]) -> bool:
    """Whether they come from a catalogue, where a common concept has many and a rare one few.

    Photos that were gathered for this facet alone are as many as someone cared to collect.
    """
    positives = [each for each in examples if not each.negative]
    return 2 * sum(each.photo in shared for each in positives) > len(positives)


def _digest(examples: Sequence[Example], branch: Taxonomy, names: Names, *settings: object) -> str:
    links = sorted((iri, each.parents, each.retired) for iri, each in branch.concepts.items())
    digest = hashlib.sha256(msgspec.msgpack.encode([links, names.wordings, settings]))
    for example in sorted(examples, key=lambda each: each.id):
        digest.update(msgspec.msgpack.encode(replace(example, vectors={})))
        for _, vector in sorted(example.vectors.items()):
            digest.update(vector.tobytes())
    return digest.hexdigest()
