"""MPEG-7 Color Layout: the lowest frequencies of an 8 x 8 thumbnail in YCbCr."""

import numpy as np

from sia_extractor.classic.grid import areas, cell_sums, stretch
from sia_extractor.classic.kernel import Bytes, Integers, Reals, kernel

# The orthonormal DCT-II to seven significant digits, as the reference holds it.
_FREQUENCY, _POSITION = np.indices((8, 8))
_COSINES = np.cos((2 * _POSITION + 1) * _FREQUENCY * np.pi / 16) / np.where(_FREQUENCY, 2, 8**0.5)
DCT = np.array([[float(f"{cosine:.7g}") for cosine in row] for row in _COSINES])

ZIGZAG_AC = [1, 8, 16, 9, 2]

# Each quantiser is the line through these points (inputs, then outputs), rounded down.
LUMA_DC = (0, 64, 96, 160, 192, 256), (0, 16, 32, 96, 112, 128)
CHROMA_DC = (64, 96, 112, 144, 160, 188), (0, 8, 16, 48, 56, 63)
AC_MAGNITUDE = (0, 64, 128, 256), (0, 64, 96, 128)


def describe(planes: Bytes) -> Reals:
    """Six coefficients of Y, then three of Cb and three of Cr."""
    spectra = DCT @ (_thumbnail(stretch(planes, 8)) @ DCT.T)
    y, cb, cr = np.floor(spectra + 0.499999).reshape(3, 64)
    return np.concatenate(
        [
            np.interp(y[:1] // 8, *LUMA_DC) // 2,
            _quantize_ac(np.trunc(y[ZIGZAG_AC] / 2)),
            *_quantize_chroma(cb),
            *_quantize_chroma(cr),
        ]
    )


def _thumbnail(planes: Bytes) -> Integers:
    ycbcr = np.empty_like(planes)
    _to_ycbcr(planes, ycbcr)
    rows, columns = ((np.arange(9) * length + 7) // 8 for length in planes.shape[1:])
    return cell_sums(ycbcr, rows, columns) // areas(rows, columns)


@kernel
def _to_ycbcr(planes: Bytes, ycbcr: Bytes) -> None:
    _, height, width = planes.shape
    for y in range(height):
        for x in range(width):
            red, green, blue = planes[0, y, x], planes[1, y, x], planes[2, y, x]
            grey = (0.299 * red + 0.587 * green + 0.114 * blue) / 256
            ycbcr[0, y, x] = int(219 * grey + 16.5)
            ycbcr[1, y, x] = int(224 * 0.564 * (blue / 256 - grey) + 128.5)
            ycbcr[2, y, x] = int(224 * 0.713 * (red / 256 - grey) + 128.5)


def _quantize_chroma(spectrum: Reals) -> tuple[Reals, Reals]:
    return np.interp(spectrum[:1] // 8, *CHROMA_DC) // 1, _quantize_ac(spectrum[ZIGZAG_AC[:2]])


def _quantize_ac(coefficients: Reals) -> Reals:
    magnitudes = np.interp(abs(coefficients.clip(-256, 239)), *AC_MAGNITUDE) // 1
    codes: Reals = (np.copysign(magnitudes, coefficients) + 132) // 8
    return codes
