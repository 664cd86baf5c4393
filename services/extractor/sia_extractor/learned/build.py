"""From published weights to a graph that has been checked on this machine."""

import logging

import cv2
import numpy as np
from numpy.typing import NDArray

from sia_extractor.learned import weights
from sia_extractor.learned.balance import balanced
from sia_extractor.learned.download import fetch
from sia_extractor.learned.networks import NETWORKS, Network
from sia_extractor.learned.runtime import Session
from sia_extractor.learned.siglip import Tower
from sia_extractor.learned.tokens import Tokens
from sia_extractor.learned.transformer import Transformer

LEAST_AGREEMENT = 0.95
TEST_TEXT = "a photo of a teapot, a type of pot."

log = logging.getLogger(__name__)


def build(network: Network, loaded: weights.Weights) -> bytes:
    """The int8 graph, or the float32 one where int8 gives other vectors: it fails silently."""
    exact, quick = (graph(network, loaded, int8=int8) for int8 in (False, True))
    if network.output == "text":
        trial = tokens(network, loaded).shown(TEST_TEXT)
    else:
        trial = network.views[0].shown(_test_card(), network.patch)
    agreement = np.vecdot(Session(exact).run(**trial), Session(quick).run(**trial)).mean()
    if agreement >= LEAST_AGREEMENT:
        return quick
    log.warning(
        "%s runs in slower float32: in int8 on this processor its vectors have cosine %.2f",
        network.name,
        agreement,
    )
    return exact


def graph(network: Network, loaded: weights.Weights, *, int8: bool) -> bytes:
    if network.layout == "siglip":
        return Tower(network, balanced(network, loaded) if int8 else loaded, int8=int8).descriptor()
    transformer = Transformer(network, loaded, int8=int8)
    return transformer.descriptor() if network.output == "descriptor" else transformer.patches()


def published(name: str, side: int = 224) -> bytes:
    """The float32 network as its makers run it, from `pixels` (side x side x 3) to one vector."""
    network = NETWORKS[name]
    if network.layout == "siglip":
        return graph(network, weights.load(network), int8=False)
    return Transformer(network, weights.load(network), int8=False).published(side)


def tokens(network: Network, loaded: weights.Weights) -> Tokens:
    assert network.tokenizer
    return Tokens(fetch(network.tokenizer).tobytes(), loaded["token_embed"])


def _test_card() -> NDArray[np.uint8]:
    """Coloured discs with grain: like a photograph, it has edges at every scale."""
    random = np.random.RandomState(0)
    card = np.zeros((256, 256, 3), np.uint8)
    for radius in (200, 90, 70, 50, 40, 30, 20, 15, 10, 8, 6, 4):
        x, y, *colour = random.randint(256, size=5).tolist()
        cv2.circle(card, (x, y), radius, colour, cv2.FILLED)
    return np.clip(card + random.normal(0, 12, card.shape), 0, 255).astype(np.uint8)
