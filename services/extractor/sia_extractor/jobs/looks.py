"""Which descriptors an upload gets before the ranker has seen it."""

from functools import lru_cache

from sia_shared.domain.descriptors import SUBJECT, Profile, first_look
from sia_shared.queue.step import Step
from sia_shared.store.store import Store


def at_first(step: Step, profile: Profile) -> tuple[str, ...]:
    """The first look's, and the subject's colours if a facet has given them weight."""
    collection = step.collection
    weighed = collection.subject and _weighed(step.store, collection.id, collection.fitted)
    return (*first_look(profile), *collection.models, *(SUBJECT if weighed else ()))


@lru_cache(maxsize=64)
def _weighed(store: Store, collection: int, fitted: float) -> bool:
    """Read once for each fit. If it is out of date, the ranker asks for what is missing."""
    reports = store.collections.learned(store.collections.by_id(collection)).facets.values()
    return any(report.weights.get(name) for report in reports if report for name in SUBJECT)
