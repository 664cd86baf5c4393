"""Images made for tests: a scene, ways to save it, and colour profiles."""

import io
import struct

import numpy as np
from PIL import Image, ImageCms

# Red, green and blue in the XYZ of ICC profiles, and tone curves in their parametric form.
SRGB = (0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410)
P3 = (0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407)
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
LINEAR_CURVE = (1, 1, 0, 1, 0)


def scene(width=120, height=80):
    """Smooth, colourful, and different under every turn and mirror."""
    coarse = np.random.default_rng(0).integers(20, 236, (4, 6, 3), np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC)


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block.tobytes()


def box(kind, *content):
    """A box of the kind that HEIF, CR3 and JPEG XL files are made of."""
    return struct.pack(">I4s", 8 + sum(map(len, content)), kind) + b"".join(content)


def gap(first, second):
    """The mean difference between two images of one shape."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    assert first.shape == second.shape
    return abs(first - second).mean()


def in_space(image, icc):
    return ImageCms.profileToProfile(image, ImageCms.createProfile("sRGB"), io.BytesIO(icc))


def profile(curve, primaries=None):
    """A minimal ICC display profile: RGB, or grey if there are no primaries."""

    def fixed(numbers):
        return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)

    white, tone = fixed((0.9642, 1, 0.8249)), b"para\0\0\0\0\0\3\0\0" + fixed(curve)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white}
    for name in "rgb" if primaries else "k":
        tags[f"{name}TRC".encode()] = tone
    for name, primary in zip("rgb", primaries or (), strict=False):
        tags[f"{name}XYZ".encode()] = b"XYZ \0\0\0\0" + fixed(primary)
    table, offset = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, data in tags.items():
        table += struct.pack(">4sII", name, offset, len(data))
        offset += len(data)
    kind = b"mntr" + (b"RGB " if primaries else b"GRAY") + b"XYZ "
    header = struct.pack(">I4xI12s12x4s28x12s48x", offset, 0x04000000, kind, b"acsp", white)
    return header + table + b"".join(tags.values())
