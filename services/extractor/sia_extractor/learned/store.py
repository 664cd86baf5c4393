"""The built networks in the user's cache."""

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from filelock import FileLock

from sia_extractor.learned.networks import NETWORKS, Network
from sia_extractor.learned.runtime import Session
from sia_shared import settings
from sia_shared.domain.descriptors import is_own

Progress = Callable[[int, int], object]
"""Is told how many bytes have been downloaded, and how many there are in all."""


def ready(name: str) -> bool:
    """Whether the network can run without a download."""
    return is_own(name) or path(name).exists()


def prepare(name: str, progress: Progress = lambda done, total: None) -> None:
    """Downloads and builds the network unless it is ready. Many processes may call this at once."""
    if ready(name):
        return
    path(name).parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path(name, ".lock")):
        if not ready(name):
            _make(NETWORKS[name], progress)


@functools.cache
def session(name: str) -> Session:
    prepare(name)
    return Session(path(name))


def path(name: str, suffix: str = ".onnx") -> Path:
    return settings.load().cache / "models" / f"{name}-{NETWORKS[name].recipe}{suffix}"


def _make(network: Network, progress: Progress) -> None:
    """Writes the graph last, since it marks the network as ready."""
    from sia_extractor.learned import build, download, weights  # slow, and needed once a machine

    download.fetch_all(network.pieces, progress)
    loaded = weights.load(network)
    if network.tokenizer:
        with _written(path(network.name, ".json")) as file:
            file.write(download.fetch(network.tokenizer).data)
        with _written(path(network.name, ".npy")) as file:
            np.save(file, loaded["token_embed"].astype(np.float16))
    graph = build.build(network, loaded)
    with _written(path(network.name)) as file:
        file.write(graph)
    for piece in network.pieces:
        download.discard(piece)


@contextmanager
def _written(final: Path) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all."""
    partial = final.with_suffix(".partial")
    with partial.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    partial.replace(final)
