"""The seven classic descriptors of colour and texture, one module each."""

from collections.abc import Iterable

import cv2
import numpy as np

from sia_extractor.classic import cedd, cld, csd, ehd, fcth, scd, tamura
from sia_extractor.classic.kernel import Bytes
from sia_extractor.classic.swatch import swatch
from sia_shared.domain.descriptors import DESCRIPTORS, SUBJECT
from sia_shared.domain.vectors import Vectors

_DESCRIBERS = {
    "scd": scd.describe,
    "csd": csd.describe,
    "cld": cld.describe,
    "ehd": ehd.describe,
    "tamura": tamura.describe,
    "cedd": cedd.describe,
    "fcth": fcth.describe,
}


def describe(pixels: Bytes) -> Vectors:
    """All seven vectors of an RGB image, height x width x 3, of any size from one pixel up."""
    return _described(pixels, _DESCRIBERS)


def describe_subject(pixels: Bytes) -> Vectors:
    """The colour histograms of the image's subject."""
    vectors = _described(swatch(pixels), SUBJECT.values())
    return {name: vectors[classic] for name, classic in SUBJECT.items()}


def _described(pixels: Bytes, names: Iterable[str]) -> Vectors:
    # Separate planes let the kernels' row loops vectorise, and give each kernel one signature.
    planes = np.stack(cv2.split(pixels), dtype=np.uint8)
    return {name: _DESCRIBERS[name](planes).astype(DESCRIPTORS[name].dtype) for name in names}
