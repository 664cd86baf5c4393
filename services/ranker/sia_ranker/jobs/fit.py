"""The `fit` queue: fitting, evaluation and discovery, which are too slow to share `rank`."""

from functools import partial

import msgspec
import numpy as np

from sia_ranker.evaluation.evaluate import evaluate
from sia_ranker.exploring.discover import discover
from sia_ranker.jobs.fitting import fit_collection
from sia_ranker.jobs.models import Models, Pending, placed
from sia_shared.domain.descriptors import DESCRIPTORS, PROFILES
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Folder, Taxonomy
from sia_shared.domain.vectors import Vectors, covers, shaped, unpack
from sia_shared.errors import BadInput, Conflict
from sia_shared.queue.job import Done, Handlers, Job, Later, Outcome
from sia_shared.store.ledger import Entry
from sia_shared.wire import work
from sia_shared.wire.api import Discovery, Group

DISCOVERY_POOL = 100_000
LARGEST_GROUP = 1000
TYPICAL = 5


def load() -> Handlers:
    return {
        work.Fit: fit_collection,
        work.Evaluate: partial(evaluate_collection, Models()),
        work.Discover: discover_groups,
    }


def evaluate_collection(models: Models, message: work.Evaluate, job: Job) -> Outcome:
    try:
        model = models.of(job)
    except Pending:
        return Later(message)
    if model is None:
        raise Conflict(f"{job.name} has no examples to evaluate")
    taxonomy, names = job.taxonomy, PROFILES[model.profile]
    entries = job.store.ledger.read([trial.job for trial in message.trials])
    queries = []
    for trial, entry in zip(message.trials, entries, strict=True):
        if not covers(vectors := _measured(entry), names):
            raise BadInput(f"job {trial.job} holds no description in the {model.profile} profile")
        queries.append((vectors, _truth(trial.concept, taxonomy)))
    stored = job.store.examples.all(job.collection)
    examples = [each for _, each in placed(job, stored, taxonomy) if covers(each.vectors, names)]
    return Done(evaluate(model, examples, queries, taxonomy, experiments=message.experiments))


def discover_groups(_: work.Discover, job: Job) -> Outcome:
    profile = job.collection.profile
    ids = job.store.search.ids(job.name, start=-DISCOVERY_POOL)
    pool = [
        (record, vectors)
        for start in range(0, len(ids), 2000)
        for record in job.store.annotations.records(ids[start : start + 2000])
        if not record.whole.review.concept
        and covers(vectors := unpack(record.whole.vectors), PROFILES[profile])
    ]
    # A rejected image is as strange as can be, whatever the machine thought of it.
    familiarity = [-np.inf if r.whole.reviewed else r.whole.answer.familiarity for r, _ in pool]
    found = discover(
        [v for _, v in pool], familiarity, [_words(r) for r, _ in pool], PROFILES[profile]
    )
    groups = (
        Group(
            id=f"{job.id}-{number}",
            annotations=tuple(pool[place][0].id for place in group.members[:LARGEST_GROUP]),
            typical=tuple(pool[place][0].file for place in group.members[:TYPICAL]),
            size=len(group.members),
            cohesion=group.cohesion,
        )
        for number, group in enumerate(found, 1)
    )
    return Done(Discovery(groups=tuple(groups)))


def _measured(entry: Entry | None) -> Vectors:
    if not (entry and entry.ticket.kind == "describe" and entry.state == "done"):
        return {}
    lists = msgspec.json.decode(entry.outcome or b"", type=dict[str, list[float]])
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
