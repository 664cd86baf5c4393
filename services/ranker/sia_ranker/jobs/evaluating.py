"""Evaluates a collection on images that have been described."""

import msgspec
import numpy as np

from sia_ranker.evaluation.evaluate import evaluate
from sia_ranker.jobs.models import Models, Pending, later, placed
from sia_shared.domain.descriptors import DESCRIPTORS
from sia_shared.domain.vectors import Vectors, covers, shaped
from sia_shared.errors import BadInput, Conflict
from sia_shared.queue.step import Done, Outcome, Step
from sia_shared.store.jobs import StoredJob
from sia_shared.wire import messages


def evaluate_collection(
    models: Models, message: messages.EvaluateCollection, step: Step
) -> Outcome:
    try:
        model = models.of(step)
    except Pending:
        return later(message, step)
    if model is None:
        raise Conflict(f"{step.collection.name} has neither examples nor names to evaluate")
    taxonomy, names = step.taxonomy, model.descriptors
    jobs = step.store.jobs.read([trial.job for trial in message.trials])
    trials = []
    for trial, job in zip(message.trials, jobs, strict=True):
        if not covers(vectors := _described(job), names):
            raise BadInput(f"job {trial.job} lacks descriptors of {step.collection.name}")
        trials.append((vectors, (trial.concept, *trial.others)))
    stored = step.store.examples.all(step.collection)
    examples = [each for _, each in placed(step, stored, taxonomy) if covers(each.vectors, names)]
    return Done(evaluate(model, examples, trials, taxonomy, experiments=message.experiments))


def _described(job: StoredJob | None) -> Vectors:
    if not (job and job.kind == "describe" and job.state == "done"):
        return {}
    lists = msgspec.json.decode(job.outcome or b"", type=dict[str, list[float]])
    return {name: shaped(name, np.array(v, DESCRIPTORS[name].dtype)) for name, v in lists.items()}
