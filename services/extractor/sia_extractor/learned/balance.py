"""Evens out the channels of a network's layers, so that int8 loses less.

One scale serves all channels of a layer's input, and a few channels that are ten times the rest
leave those only a few levels. Centring and dividing each channel in the norm before the layer, and
undoing that in the layer's weights, changes nothing in float32. This is SmoothQuant (Xiao, Lin,
Seznec, Wu, Demouth and Han, 2023).
"""

from pathlib import Path

import numpy as np

from sia_extractor.learned.networks import Network
from sia_extractor.learned.weights import DEPTH, Weights

NORM_BEFORE = {"attn.qkv": "norm1", "mlp.fc1": "norm2"}


def ranges_file(network: Network) -> Path:
    """Where `scripts/measure_ranges.py` keeps each input channel's `mean` and `reach` from it."""
    return Path(__file__).parent / "ranges" / f"{network.name}.npz"


def balanced(network: Network, weights: Weights) -> Weights:
    """Equivalent weights, with the `mean` input of each layer that is not centred."""
    with np.load(ranges_file(network)) as file:
        weights = weights | {name: file[name].astype(np.float32) for name in file}
    for index in range(DEPTH):
        for layer, norm in NORM_BEFORE.items():
            layer, norm = f"blocks.{index}.{layer}", f"blocks.{index}.{norm}"
            matrix, mean = weights[f"{layer}.weight"], weights.pop(f"{layer}.mean")
            scale = np.sqrt(weights.pop(f"{layer}.reach") / np.sqrt(np.square(matrix).mean(axis=0)))
            weights |= {
                f"{norm}.weight": weights[f"{norm}.weight"] / scale,
                f"{norm}.bias": (weights[f"{norm}.bias"] - mean) / scale,
                f"{layer}.weight": matrix * scale,
                f"{layer}.bias": weights[f"{layer}.bias"] + matrix @ mean,
            }
    return weights
