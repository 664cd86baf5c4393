"""The `fit` queue: fitting, evaluation and discovery, which are too slow to share `rank`."""

from functools import partial
from itertools import chain, islice

import msgspec
import numpy as np

from sia_ranker.answering.model import Model
from sia_ranker.evaluation.evaluate import evaluate
from sia_ranker.exploring.discover import discover
from sia_ranker.jobs.fitting import fit_collection
from sia_ranker.jobs.models import Models, Pending, later, placed
from sia_shared.domain.descriptors import DESCRIPTORS
from sia_shared.domain.labels import standings
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Folder, Taxonomy
from sia_shared.domain.vectors import Vectors, covers, shaped, unpack
from sia_shared.errors import BadInput, Conflict
from sia_shared.queue.step import Done, Handlers, Outcome, Step
from sia_shared.store.jobs import StoredJob
from sia_shared.wire import messages
from sia_shared.wire.api import Discovery, Group

DISCOVERY_POOL = 100_000
LARGEST_GROUP = 1000
TYPICAL = 5


def load() -> Handlers:
    models = Models()
    return {
        messages.FitCollection: fit_collection,
        messages.EvaluateCollection: partial(evaluate_collection, models),
        messages.DiscoverConcepts: partial(discover_groups, models),
    }


def evaluate_collection(
    models: Models, message: messages.EvaluateCollection, step: Step
) -> Outcome:
    try:
        model = models.of(step)
    except Pending:
        return later(message, step)
    taxonomy, facet = step.taxonomy, step.taxonomy.facets[0]
    if not isinstance(first := model and model.of(facet.name), Model):
        raise Conflict(f"{step.collection.name} has neither examples nor names to evaluate")
    names = first.descriptors
    jobs = step.store.jobs.read([trial.job for trial in message.trials])
    queries = []
    for trial, job in zip(message.trials, jobs, strict=True):
        if not covers(vectors := _described(job), names):
            raise BadInput(f"job {trial.job} lacks descriptors of {step.collection.name}")
        queries.append((vectors, _truth(trial.concept, taxonomy)))
    stored = step.store.examples.all(step.collection)
    examples = [each for _, each in placed(step, stored, taxonomy) if covers(each.vectors, names)]
    branch, experiments = taxonomy.within(facet), message.experiments
    own = [(image, truth if truth in branch.concepts else None) for image, truth in queries]
    examples = [each for each in examples if each.concept in branch.concepts]
    return Done(evaluate(first, examples, own, branch, experiments=experiments))


def discover_groups(models: Models, message: messages.DiscoverConcepts, step: Step) -> Outcome:
    try:
        model = models.of(step)
    except Pending:
        return later(message, step)
    names = step.collection.compared
    pages = step.store.search.pages(step.collection, order="newest", limit=2000)
    ids = list(islice(chain.from_iterable(pages), DISCOVERY_POOL))[::-1]
    pool = [
        (record, vectors)
        for start in range(0, len(ids), 2000)
        for record in step.store.annotations.read(ids[start : start + 2000], vectors=True).values()
        if not record.whole.review.accepted
        and covers(vectors := unpack(record.whole.vectors), names)
    ]
    # A rejected image is as strange as can be, whatever the machine thought of it.
    firsts = (standings(record.whole, step.taxonomy)[0] for record, _ in pool)
    familiarity = [-np.inf if each.review.given else each.answer.familiarity for each in firsts]
    found = discover([v for _, v in pool], familiarity, [_words(r) for r, _ in pool], names)
    groups = (
        Group(
            id=f"{step.job.id}-{number}",
            annotations=tuple(pool[place][0].id for place in group.members[:LARGEST_GROUP]),
            typical=tuple(pool[place][0].file for place in group.members[:TYPICAL]),
            size=len(group.members),
            cohesion=group.cohesion,
            proposal=model.name_for([pool[at][1] for at in group.members], step.taxonomy)
            if model
            else None,
            versions={pool[at][0].id: pool[at][0].version for at in group.members[:LARGEST_GROUP]},
        )
        for number, group in enumerate(found, 1)
    )
    return Done(Discovery(groups=tuple(groups)))


def _described(job: StoredJob | None) -> Vectors:
    if not (job and job.kind == "describe" and job.state == "done"):
        return {}
    lists = msgspec.json.decode(job.outcome or b"", type=dict[str, list[float]])
    return {name: shaped(name, np.array(v, DESCRIPTORS[name].dtype)) for name, v in lists.items()}


def _truth(folder: Folder, taxonomy: Taxonomy) -> str | None:
    """None for a photo of nothing that the collection knows."""
    if not folder:
        return None
    if concept := taxonomy.concept_of(folder):
        return concept
    return taxonomy.current(taxonomy.find(folder[-1])) if taxonomy.named(folder[-1]) else None


def _words(record: Record) -> frozenset[str]:
    fields = vars(record.template).values() if record.template else ()
    return frozenset(word.casefold() for words in fields for word in words)
