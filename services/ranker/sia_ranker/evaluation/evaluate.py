"""Measures a collection's model on labelled photos. Nothing is stored and nothing is learned."""

from collections.abc import Sequence
from dataclasses import replace

from sia_ranker.evaluation.copies import copies
from sia_ranker.evaluation.experiments import run_experiments
from sia_ranker.evaluation.figures import figures, with_rankings
from sia_ranker.evaluation.truth import Truth, truths
from sia_ranker.facets.model import CollectionModel
from sia_ranker.index.examples import Example
from sia_ranker.several.model import Tagger
from sia_shared.domain.taxonomy import Folder, Taxonomy
from sia_shared.domain.vectors import Vectors
from sia_shared.wire.evaluation import Evaluation, Experiments


def evaluate(
    model: CollectionModel,
    examples: Sequence[Example],
    trials: Sequence[tuple[Vectors, Sequence[Folder]]],
    taxonomy: Taxonomy,
    *,
    experiments: bool,
) -> Evaluation:
    """Each trial is a photo with the folders of all that it shows.

    Photos that are examples are left out, and from each facet those that have no label in it.
    The thesis's `experiments` are made on the first facet that takes one answer.
    """
    known = copies([image for image, _ in trials], examples, model.descriptors)
    fresh = [trial for trial, same in zip(trials, known, strict=True) if not same]
    images, shown = [image for image, _ in fresh], [truths(said, taxonomy) for _, said in fresh]
    answers, facets, thesis = model.answers(images, taxonomy), {}, None
    for place, facet in enumerate(taxonomy.facets):
        labelled = [at for at, each in enumerate(shown) if facet in each]
        given, true = [answers[at][place] for at in labelled], [shown[at][facet] for at in labelled]
        asked = [images[at] for at in labelled]
        found = figures(given, true, taxonomy.within(facet), model.profile)
        if isinstance(tagger := model.of(facet.name), Tagger):
            chances = [tagger.chances(image, taxonomy.within(facet)) for image in asked]
            found = with_rankings(found, chances, true)
        elif experiments and thesis is None and not facet.several:
            own = [each for each in examples if taxonomy.facet_of(each.concept) == facet]
            thesis = thesis_on(model.descriptors, own, asked, true)
        left_out = {"examples": len(trials) - len(fresh), "unlabelled": len(fresh) - len(labelled)}
        facets[facet.name] = replace(found, **left_out)  # type: ignore[arg-type]
    return replace(facets[taxonomy.facets[0].name], facets=facets, experiments=thesis)


def thesis_on(
    descriptors: Sequence[str],
    examples: Sequence[Example],
    images: Sequence[Vectors],
    shown: Sequence[Truth],
) -> Experiments | None:
    """The thesis's experiments, on those images whose concept has examples. None if none has."""
    positives = [example for example in examples if not example.negative]
    taught = {example.concept for example in positives}
    pairs = zip(images, shown, strict=True)
    fair = [(image, iri) for image, truth in pairs for iri in truth.concepts[:1] if iri in taught]
    return run_experiments(descriptors, positives, fair) if fair else None
