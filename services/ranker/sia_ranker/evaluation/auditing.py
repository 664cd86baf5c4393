"""Puts a freshly fitted model to an audit: answers its photos fairly, and tightens each facet."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sia_ranker.evaluation.audit import audit_facet
from sia_ranker.evaluation.copies import copies
from sia_ranker.evaluation.sentence import sentence
from sia_ranker.evaluation.truth import Truth
from sia_ranker.facets.model import CollectionModel
from sia_ranker.index.examples import Example
from sia_shared.domain.audit import Draw, Shown
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors
from sia_shared.wire.audit import AuditReport


@dataclass(frozen=True)
class Checked:
    """An audited photo. `gave` has the ids of the examples that feedback on it has made."""

    vectors: Vectors
    shown: Shown
    gave: Collection[str] = ()


@dataclass(frozen=True)
class Sample:
    """The `checked` among the `drawn` photos of a draw, and the concepts that came after them."""

    draw: Draw
    drawn: int
    checked: Sequence[Checked]
    unaudited: Collection[str] = ()


def audited(
    model: CollectionModel,
    examples: Sequence[Example],
    fit: Callable[[Sequence[Example]], CollectionModel],
    sample: Sample,
    taxonomy: Taxonomy,
    aim: float,
) -> tuple[CollectionModel, AuditReport]:
    """The model with the thresholds that the sample calls for, and its figures with those.

    People teach from the mistakes that an audit shows them. Dropping such photos would leave only
    the right answers, so they are answered by a model that `fit` makes without their examples.
    """
    photos, ids = sample.checked, {example.id for example in examples}
    twins = copies([photo.vectors for photo in photos], examples, model.descriptors)
    taught = [
        same | ids.intersection(photo.gave) for photo, same in zip(photos, twins, strict=True)
    ]
    gone = set().union(*taught)
    unaware = fit([each for each in examples if each.id not in gone]) if gone else model
    answers = [
        (unaware if own else model).answers([photo.vectors], taxonomy)[0]
        for photo, own in zip(photos, taught, strict=True)
    ]

    when, facets = datetime.fromtimestamp(sample.draw.time, UTC), {}
    for place, facet in enumerate(taxonomy.facets):
        checked = [at for at, photo in enumerate(photos) if facet.name in photo.shown]
        branch = taxonomy.within(facet)
        thresholds, found = audit_facet(
            [answers[at][place] for at in checked],
            [Truth.of(sorted(photos[at].shown[facet.name]), branch) for at in checked],
            facet,
            branch,
            aim,
            sample.unaudited,
        )
        model = model.tightened(facet.name, thresholds) if found.untightened else model
        worded = sentence(found, sample.drawn, when, sample.draw.photos)
        facets[facet.name] = replace(found, sentence=worded)
    return model, AuditReport(
        **vars(facets[taxonomy.facets[0].name]),
        drawn=sample.drawn,
        drawn_at=when,
        photos=sample.draw.photos,
        held_out=sum(map(bool, taught)),
        facets=facets,
    )
