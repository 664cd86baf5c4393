import struct

import imagecodecs
import numpy as np
import pytest
from PIL.ExifTags import Base

from sia_extractor.decode import decode
from sia_shared.errors import BadInput, TooLarge
from tests.extractor.pictures import P3, SRGB_CURVE, exif, gap, in_space, profile, scene

RGB = np.asarray(scene())
GREY_MODE, INDEXED_MODE, RGB_MODE, CMYK_MODE, INKS_MODE, LAB_MODE = 1, 2, 3, 4, 7, 9


def psd(values, mode=RGB_MODE, *, packed=True, big=False, layers=0, palette=b"", resources=()):
    def block(content, layout=">I"):
        return struct.pack(layout, len(content)) + content

    height, width, channels = values.shape
    header = struct.pack(">H6xHIIHH", 1 + big, channels, height, width, 8 * values.itemsize, mode)
    listed = b"".join(
        struct.pack(">4sH2x", b"8BIM", number) + block(data) + bytes(len(data) % 2)
        for number, data in resources
    )
    length = ">Q" if big else ">I"
    layered = block(block(struct.pack(">h", layers), length) if layers else b"", length)
    planes = np.moveaxis(values, 2, 0).astype(values.dtype.newbyteorder(">"))
    rows = [row.tobytes() for plane in planes for row in plane]
    if packed:
        rows = [imagecodecs.packbits_encode(row) for row in rows]
        rows.insert(0, np.array([len(row) for row in rows], ">u4" if big else ">u2").tobytes())
    merged = struct.pack(">H", packed) + b"".join(rows)
    return b"8BPS" + header + block(palette) + block(listed) + layered + merged


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("big", [False, True])
@pytest.mark.parametrize("values", [RGB, RGB * np.uint16(257)], ids=["8", "16"])
def test_the_merged_picture_is_read_and_layers_are_not_pages(values, packed, big):
    picture = decode(psd(values, packed=packed, big=big, layers=5), box=(10, 20, 60, 40))
    assert gap(picture.pixels, RGB[20:60, 10:70]) == 0
    facts = picture.metadata
    assert (facts.format, facts.width, facts.height, facts.pages) == ("PSD", 120, 80, 1)


def test_every_colour_mode_becomes_srgb():
    indexed, lab = scene().quantize(), scene().convert("LAB")
    palette = np.array(indexed.getpalette(), np.uint8).reshape(-1, 3).T.tobytes()
    for data, expected in [
        (psd(RGB[..., :1], GREY_MODE), RGB[..., [0, 0, 0]]),
        (psd(np.atleast_3d(indexed), INDEXED_MODE, palette=palette), indexed.convert("RGB")),
        (psd(~np.asarray(scene().convert("CMYK")), CMYK_MODE), RGB),
        (psd(RGB, INKS_MODE), RGB),
        (psd(np.dstack(lab.split()), LAB_MODE), RGB),
        (psd(np.full((2, 2, 3), 0.2158, np.float32)), np.full((2, 2, 3), 128)),
    ]:
        assert gap(decode(data).pixels, expected) < 1


def test_transparency_is_white_but_a_saved_selection_is_not():
    values = np.dstack([RGB, np.zeros_like(RGB[..., 0])])
    assert decode(psd(values, layers=-1)).pixels.min() == 255
    assert gap(decode(psd(values, layers=1)).pixels, RGB) == 0


def test_the_profile_and_the_tags_are_read():
    icc, tags = profile(SRGB_CURVE, P3), exif({Base.Model: "Box 2"})[6:]
    resources = [(1028, b"\x1c\2\x50\0\2Bo"), (1039, icc), (1058, tags)]
    picture = decode(psd(np.asarray(in_space(scene(), icc)), resources=resources))
    assert gap(picture.pixels, RGB) < 1
    assert (picture.metadata.camera, picture.metadata.photographer) == ("Box 2", "Bo")


def test_a_file_with_no_merged_picture_says_how_to_save_one():
    with pytest.raises(BadInput, match="Maximize Compatibility"):
        decode(psd(np.full_like(RGB, 255), layers=2, resources=[(1057, b"\0\0\0\1\0")]))


@pytest.mark.parametrize("packed", [False, True])
def test_a_truncated_or_oversized_file_is_refused(packed):
    data = psd(RGB, packed=packed)
    for length in (20, 36, 100, len(data) - 1):
        with pytest.raises(BadInput, match="truncated"):
            decode(data[:length])
    with pytest.raises(TooLarge, match="120x80"):
        decode(data[:26], max_pixels=9000)
