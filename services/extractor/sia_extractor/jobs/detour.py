"""Sends a job to the `prepare` queue first, if a model that it needs has to be downloaded."""

from collections.abc import Collection

from sia_extractor import learned
from sia_extractor.describe import models
from sia_shared.wire import messages

_present: set[str] = set()
"""Models known to be in the cache. Looking again would cost each image half a millisecond."""


def detour(message: messages.Message, needed: Collection[str]) -> messages.PrepareModel | None:
    """What must come before the message, if anything. `needed` are descriptors and models."""
    for model in models(needed):
        if model not in _present and not learned.ready(model):
            return messages.PrepareModel(model, messages.encode(message))
        _present.add(model)
    return None
