"""The built networks in the user's cache."""

import functools
import os
from pathlib import Path

from filelock import FileLock

from sia_extractor.learned.networks import NETWORKS
from sia_extractor.learned.runtime import Session
from sia_shared import settings


def ready(name: str) -> bool:
    """Whether the network `vit`, `dino` or `regions` can run without a download."""
    return _path(name).exists()


def prepare(name: str) -> None:
    """Downloads and builds the network unless it is ready. Many processes may call this at once."""
    if ready(name):
        return
    from sia_extractor.learned.build import build  # slow to import, and needed once a machine

    path = _path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            return
        graph, partial = build(NETWORKS[name]), path.with_suffix(".partial")
        with partial.open("wb") as file:
            file.write(graph)
            os.fsync(file.fileno())
        partial.replace(path)


@functools.cache
def session(name: str) -> Session:
    prepare(name)
    return Session(_path(name))


def _path(name: str) -> Path:
    return settings.load().cache / "models" / f"{name}-{NETWORKS[name].recipe}.onnx"
