"""From published weights to a graph that has been checked on this machine."""

import logging

import cv2
import numpy as np
from numpy.typing import NDArray

from sia_extractor.learned import weights
from sia_extractor.learned.networks import NETWORKS, Network
from sia_extractor.learned.runtime import Session
from sia_extractor.learned.transformer import Transformer

LEAST_AGREEMENT = 0.95

log = logging.getLogger(__name__)


def build(network: Network) -> bytes:
    """The int8 graph, or the float32 one where int8 gives other vectors: it fails silently."""
    loaded = weights.load(network)
    graph = Transformer.descriptor if network.output == "descriptor" else Transformer.patches
    exact, quick = (graph(Transformer(network, loaded, int8=int8)) for int8 in (False, True))
    card = network.views[0].shown(_test_card(), network.patch)
    agreement = np.vecdot(Session(exact).run(**card), Session(quick).run(**card)).mean()
    if agreement >= LEAST_AGREEMENT:
        return quick
    log.warning(
        "%s runs in slower float32: in int8 on this processor its vectors have cosine %.2f",
        network.repository,
        agreement,
    )
    return exact


def published(name: str, side: int = 224) -> bytes:
    """The float32 network as its makers run it, from `pixels` (side x side x 3) to class token."""
    network = NETWORKS[name]
    return Transformer(network, weights.load(network), int8=False).published(side)


def _test_card() -> NDArray[np.uint8]:
    """Coloured discs with grain: like a photograph, it has edges at every scale."""
    random = np.random.RandomState(0)
    card = np.zeros((256, 256, 3), np.uint8)
    for radius in (200, 90, 70, 50, 40, 30, 20, 15, 10, 8, 6, 4):
        x, y, *colour = random.randint(256, size=5).tolist()
        cv2.circle(card, (x, y), radius, colour, cv2.FILLED)
    return np.clip(card + random.normal(0, 12, card.shape), 0, 255).astype(np.uint8)
