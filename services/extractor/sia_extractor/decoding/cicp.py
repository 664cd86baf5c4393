"""Conversion to sRGB by the colour codes of ITU-T H.273: wide gamuts, and HDR in PQ and HLG."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from sia_extractor.decoding import srgb
from sia_extractor.decoding.page import Pixels

Codes = tuple[int, int]
"""Primaries and transfer."""
Light = NDArray[np.floating]

# The chromaticities of red, green, blue and white. Other codes are sRGB's, or close to it.
D65 = 0.3127, 0.3290
SRGB_PRIMARIES = (0.640, 0.330), (0.300, 0.600), (0.150, 0.060), D65
P3_PRIMARIES = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060), D65
BT2020_PRIMARIES = (0.708, 0.292), (0.170, 0.797), (0.131, 0.046), D65
# The cinema's P3 has another white, which is shown as ours.
PRIMARIES = {9: BT2020_PRIMARIES, 11: P3_PRIMARIES, 12: P3_PRIMARIES}

PQ, HLG = 16, 18
GAMMAS = {5: 2.8, 8: 1.0, 17: 2.6}
WHITE_NITS = 203  # white paper in an HDR picture (ITU-R BT.2408)
HLG_PEAK_NITS, HLG_GAMMA = 1000, 1.2
HLG_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
KNEE = 0.6  # light below this share of white is never compressed


def convert(pixels: Pixels, profile: object, codes: Codes | None = None) -> Pixels:
    """To sRGB by the ICC profile if there is one, except that HDR always goes by its codes."""
    if isinstance(profile, bytes) and profile and not _is_hdr(codes):
        codes = hdr_codes(profile)
    if codes is None or pixels.shape[2:] == (4,):
        return srgb.convert(pixels, profile)
    pixels, (primaries, transfer) = srgb.convert(pixels, None), codes
    if transfer in GAMMAS:
        light = _look_up(pixels, lambda signal: signal ** GAMMAS[transfer])
        return srgb.from_light(cv2.transform(light, _matrix(primaries)))
    if _is_hdr(codes):
        light = _look_up(pixels, _pq_nits) if transfer == PQ else _hlg_nits(pixels)
        return srgb.from_light(cv2.transform(_compress(light / WHITE_NITS), _matrix(primaries)))
    return srgb.mix_primaries(_matrix(primaries), pixels) if primaries in PRIMARIES else pixels


def hdr_codes(profile: bytes) -> Codes | None:
    """The codes in an ICC profile's `cicp` tag, if they say HDR."""
    table = profile[132 : 132 + 12 * int.from_bytes(profile[128:132])]
    if (entry := table.find(b"cicp")) < 0:
        return None
    start = int.from_bytes(table[entry + 4 : entry + 8]) + 8
    primaries, transfer = profile[start : start + 2].ljust(2, b"\0")
    return (primaries, transfer) if _is_hdr((primaries, transfer)) else None


def _is_hdr(codes: Codes | None) -> bool:
    return codes is not None and codes[1] in (PQ, HLG)


def _look_up(pixels: Pixels, curve: Callable[[Light], Light]) -> Light:
    table = curve(np.arange(256, dtype=np.float32) / np.float32(255))
    return np.asarray(cv2.LUT(pixels, table), np.float32)


def _pq_nits(signal: Light) -> Light:
    """SMPTE ST 2084."""
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10_000 * ratio ** (1 / 0.1593017578125), np.float32)


def _hlg_nits(pixels: Pixels) -> Light:
    """ITU-R BT.2100, on its reference display."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    scene = _look_up(pixels, lambda s: np.where(s <= 0.5, s**2 / 3, (np.exp((s - c) / a) + b) / 12))
    gain = HLG_PEAK_NITS * (scene @ HLG_LUMINANCE) ** (HLG_GAMMA - 1)
    return np.asarray(scene * gain[..., None], np.float32)


def _compress(light: Light) -> Light:
    """Rolls highlights off so that the picture's peak becomes white, and keeps their hue."""
    brightest = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2]).clip(KNEE)
    peak = float(np.quantile(brightest, 0.99))
    if peak <= 1:
        return light
    # Reinhard's curve with a white point, above the knee.
    excess, white = (brightest - KNEE) / (1 - KNEE), (peak - KNEE) / (1 - KNEE)
    shown = KNEE + (1 - KNEE) * excess * (1 + excess / white**2) / (1 + excess)
    return np.asarray(light * (shown / brightest)[..., None], np.float32)


@lru_cache
def _matrix(primaries: int) -> NDArray[np.float64]:
    """From linear light in these primaries to linear light in sRGB's."""
    to_xyz = []
    for points in (SRGB_PRIMARIES, PRIMARIES.get(primaries, SRGB_PRIMARIES)):
        xyz = np.array([(x / y, 1, (1 - x - y) / y) for x, y in points]).T
        to_xyz.append(xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3]))
    return np.linalg.solve(*to_xyz).astype(np.float64)
