"""Made-up photos that any profile can tell apart, for tests that need no real ones."""

import io
import zlib

import numpy as np
from PIL import Image

COLOURS = {
    "red": (200, 40, 40),
    "green": (40, 170, 60),
    "blue": (40, 70, 200),
    "gold": (220, 180, 30),
}
KNOWN = ("red", "green", "blue")


def photo(concept, number, size=(160, 120), format="JPEG"):
    """Stripes in the concept's colour and direction. Each number gives another photo."""
    rng = np.random.default_rng([zlib.crc32(concept.encode()), number])
    angle = list(COLOURS).index(concept) * np.pi / 4 + rng.normal(0, 0.08)
    y, x = np.indices(size[::-1]) / size[0]
    wave = np.sin((x * np.cos(angle) + y * np.sin(angle)) * rng.uniform(45, 60) + rng.uniform(0, 6))
    colour = np.add(COLOURS[concept], rng.normal(0, 8, 3))
    pixels = colour * (0.8 + 0.25 * wave[..., None]) + rng.normal(0, 5, (*wave.shape, 3))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), format)
    return file.getvalue()


def resaved(photo):
    """The picture in another format. It looks the same, but is no copy of the file's data."""
    Image.open(io.BytesIO(photo)).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def folder(root, numbers=range(6), concepts=KNOWN):
    """A folder a concept, as `sia learn` takes."""
    for concept in concepts:
        (root / concept).mkdir(parents=True, exist_ok=True)
        for number in numbers:
            (root / concept / f"{number}.jpg").write_bytes(photo(concept, number))
    return root
