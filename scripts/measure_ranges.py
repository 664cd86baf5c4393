"""Measures the inputs of SigLIP 2's layers, for int8: python -m scripts.measure_ranges PHOTO...

A few dozen photos of different kinds are enough. New ranges change the vectors a little, so they
need new recipes in `sia_shared/domain/descriptors.py`.
"""

import sys
from pathlib import Path

import numpy as np

from sia_extractor.decode import decode
from sia_extractor.learned import balance, build, weights
from sia_extractor.learned.networks import NETWORKS
from sia_extractor.learned.runtime import Session
from sia_extractor.learned.siglip import Tower

THINGS = {
    "bird": ("Eurasian wren", "puffin", "great crested grebe"),
    "tool": ("claw hammer", "spirit level", "M8 hex bolt"),
    "plant": ("foxglove", "Quercus robur", "moss"),
    "building": ("lighthouse", "Gothic cathedral", "barn"),
    "food": ("rye bread", "miso soup", "tinned tomatoes"),
    "topic": ("election", "flood", "ice hockey"),
}
TEXTS = [
    *(f"a photo of a {name}, a type of {kind}." for kind in THINGS for name in THINGS[kind]),
    *(names[0] for names in THINGS.values()),
    "a red door",
    "children playing in the snow",
    "an old black and white portrait of a woman in a hat",
    "two fishing boats in a harbour at night, with the lights of a town behind them",
    "ein Fahrrad vor einer Mauer",
    "SKU-4411",
]


def measure(network, loaded, shown):
    layers, graph = Tower(network, loaded, int8=False).probed()
    session = Session(graph)
    seen = [
        [(tokens.min((0, 1)), tokens.mean((0, 1)), tokens.max((0, 1))) for tokens in outputs]
        for outputs in map(session.outputs, shown)
    ]
    ranges = {}
    for layer, rows in zip(layers, zip(*seen, strict=True), strict=True):
        low, means, high = np.swapaxes(rows, 0, 1)
        ranges[f"{layer}.mean"] = mean = means.mean(axis=0)
        if layer.endswith(tuple(balance.NORM_BEFORE)):
            ranges[f"{layer}.reach"] = np.maximum(high - mean, mean - low).mean(axis=0)
    np.savez_compressed(
        balance.ranges_file(network), **{name: row.astype("<f2") for name, row in ranges.items()}
    )


def main(photos):
    image, text = NETWORKS["siglip"], NETWORKS["text"]
    pictures = (decode(photo.read_bytes()).pixels for photo in photos)
    measure(image, weights.load(image), (image.views[0].shown(p, image.patch) for p in pictures))
    loaded = weights.load(text)
    measure(text, loaded, map(build.tokens(text, loaded).shown, TEXTS))


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
