"""Colour codes: wide gamuts, PQ and HLG."""

import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from sia_extractor.decode import decode
from tests.extractor import jpegxl
from tests.extractor.pictures import gap, saved, scene

BT709, BT2020, P3 = 1, 9, 12
SRGB, PQ, HLG = 13, 16, 18
# From linear sRGB, as ITU-R BT.2087 and SMPTE EG 432-1 give them.
MATRICES = {
    BT709: np.eye(3),
    BT2020: [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]],
    P3: [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]],
}
LIGHT = ((np.asarray(scene()) / 255 + 0.055) / 1.055) ** 2.4


def signal(light, primaries, transfer):
    """From 0 to 1. In HDR, light of 1 is 203 cd/m2."""
    light = light @ np.transpose(MATRICES[primaries])
    if transfer == PQ:
        power = (light * 0.0203) ** (2610 / 16384)
        return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    if transfer == HLG:
        shown = light * 0.203
        lit = shown * (shown @ [0.2627, 0.678, 0.0593])[..., None] ** (-1 / 6)
        upper = 0.17883277 * np.log(np.maximum(12 * lit - 0.28466892, 1e-9)) + 0.55991073
        return np.where(lit <= 1 / 12, np.sqrt(3 * lit), upper)
    return 1.055 * light ** (1 / 2.4) - 0.055


def heif(values, primaries, transfer, tmp_path):
    deep = (values * 65535).round().astype(np.uint16)
    codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
    file = pillow_heif.from_bytes("RGB;16", deep.shape[1::-1], deep.tobytes())
    file.save(tmp_path / "photo.hif", quality=95, chroma=444, **codes)
    return (tmp_path / "photo.hif").read_bytes()


def avif(values, primaries, transfer, _):
    deep = (values * 1023).round().astype(np.uint16)
    codes = {"primaries": primaries, "transfer": transfer}
    return bytes(imagecodecs.avif_encode(deep, 99, speed=10, bitspersample=10, **codes))


def jxl(values, primaries, transfer, _):
    return jpegxl.encode(values, primaries, transfer)


def lossless_jxl(values, primaries, transfer, _):
    return jpegxl.encode(values, primaries, transfer, lossless=True)


def png(values, primaries, transfer, _=None):
    data = saved(Image.fromarray((values * 255).round().astype(np.uint8)))
    chunk = b"cICP" + bytes([primaries, transfer, 0, 1])
    return data[:33] + struct.pack(">I8sI", 4, chunk, zlib.crc32(chunk)) + data[33:]


@pytest.mark.parametrize("write", [heif, avif, jxl, lossless_jxl, png])
@pytest.mark.parametrize(
    "codes", [(BT2020, PQ), (BT2020, HLG), (P3, PQ), (BT2020, SRGB), (P3, SRGB)]
)
def test_colours_are_those_of_the_srgb_original(write, codes, tmp_path):
    values = signal(LIGHT, *codes)
    pixels = decode(write(values, *codes, tmp_path)).pixels
    assert gap(pixels, scene()) < 3 < gap(values * 255, scene()) / 2


@pytest.mark.parametrize("codes", [(BT709, SRGB), (BT709, 1), (2, 2), (6, 6)])
def test_ordinary_codes_change_nothing(codes):
    assert gap(decode(png(np.asarray(scene()) / 255, *codes)).pixels, scene()) == 0


def test_highlights_are_rolled_off_and_shadows_stay():
    light = np.array([[[0.2158] * 3, [1] * 3, [2] * 3, [4] * 3, [8] * 3]])
    greys = decode(png(signal(light, BT2020, PQ), BT2020, PQ)).pixels[0, :, 1].tolist()
    assert abs(greys[0] - 128) <= 1 and greys[-1] == 255
    assert greys == sorted(set(greys))
