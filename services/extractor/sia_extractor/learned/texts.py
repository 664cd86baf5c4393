"""Texts as vectors, in the space of the `siglip` descriptor."""

import functools

import numpy as np
from numpy.typing import NDArray

from sia_extractor.learned import store
from sia_extractor.learned.tokens import Tokens

TEXT = "text"
"""The name of the network."""


def encode(text: str) -> NDArray[np.float16]:
    """A unit vector. Texts go one at a time, since in a batch int8 would round them together."""
    return store.session(TEXT).run(**_tokens().shown(text)).astype(np.float16)


@functools.cache
def _tokens() -> Tokens:
    store.prepare(TEXT)
    table = np.load(store.path(TEXT, ".npy"), mmap_mode="r")
    return Tokens(store.path(TEXT, ".json").read_bytes(), table)
