"""The `fit` queue: fitting, evaluation, discovery and renewing answers, too slow for `rank`."""

from functools import partial

from sia_ranker.jobs import refreshing
from sia_ranker.jobs.discovering import discover_groups
from sia_ranker.jobs.evaluating import evaluate_collection
from sia_ranker.jobs.fitting import fit_collection
from sia_ranker.jobs.models import Models
from sia_shared.queue.step import Handlers
from sia_shared.wire import messages


def load() -> Handlers:
    models = Models()
    return {
        messages.FitCollection: partial(fit_collection, models),
        messages.RefreshAnswers: partial(refreshing.refresh, models),
        messages.AnswerAgain: partial(refreshing.answer_again, models),
        messages.EvaluateCollection: partial(evaluate_collection, models),
        messages.DiscoverConcepts: partial(discover_groups, models),
    }
