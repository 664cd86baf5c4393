"""Fits each facet of a collection to its own examples and names."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from sia_ranker.facets.model import CollectionModel, FittedFacet, by_facet
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.taxonomy import Facet, Taxonomy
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
    for facet in taxonomy.facets:
        branch = taxonomy.within(facet)
        own = [each for each in dealt[facet.name] if not taxonomy.concepts[each.concept].retired]
        named = names.get(facet.name, NO_NAMES) if NAMING in tuning.audible else NO_NAMES
        if not named.concepts and all(each.negative for each in own):
            continue
        inputs = _digest(facet, own, branch, tuning, named)
        if same := known.get(inputs):
            fitted[facet.name] = same.holding(same.model.with_names(named))
        else:
            model, report = fit(own, branch, tuning, named)
            fitted[facet.name] = FittedFacet(inputs, named.wordings, report, model)
    return CollectionModel(tuning.profile, tuning.descriptors, fitted)


def _digest(
    facet: Facet, examples: Sequence[Example], branch: Taxonomy, tuning: Tuning, names: Names
) -> str:
    links = sorted((iri, each.parents, each.retired) for iri, each in branch.concepts.items())
    digest = hashlib.sha256(msgspec.msgpack.encode([facet, links, tuning, names.wordings]))
    for example in sorted(examples, key=lambda each: each.id):
        digest.update(msgspec.msgpack.encode(replace(example, vectors={})))
        for _, vector in sorted(example.vectors.items()):
            digest.update(vector.tobytes())
    return digest.hexdigest()
