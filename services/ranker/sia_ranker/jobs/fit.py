"""The `fit` queue: fitting, evaluation and discovery, which are too slow to share `rank`."""

from functools import partial

from sia_ranker.jobs.discovering import discover_groups
from sia_ranker.jobs.evaluating import evaluate_collection
from sia_ranker.jobs.fitting import fit_collection
from sia_ranker.jobs.models import Models
from sia_shared.queue.step import Handlers
from sia_shared.wire import messages


def load() -> Handlers:
    models = Models()
    return {
        messages.FitCollection: fit_collection,
        messages.EvaluateCollection: partial(evaluate_collection, models),
        messages.DiscoverConcepts: partial(discover_groups, models),
    }
