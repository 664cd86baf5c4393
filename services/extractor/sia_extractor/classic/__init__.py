"""The seven classic descriptors of colour and texture, one module each."""

import cv2
import numpy as np

from sia_extractor.classic import cedd, cld, csd, ehd, fcth, scd, tamura
from sia_extractor.classic.kernel import Bytes
from sia_shared.domain.descriptors import DESCRIPTORS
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
    # Separate planes let the kernels' row loops vectorise, and give each kernel one signature.
    planes = np.stack(cv2.split(pixels), dtype=np.uint8)
    return {
        name: describer(planes).astype(DESCRIPTORS[name].dtype)
        for name, describer in _DESCRIBERS.items()
    }
