"""We describe what a person sees: profiles, deep samples and transparency."""

import io
import struct

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import Base

from sia_extractor import classic, preview
from sia_extractor.decode import decode
from tests import needs
from tests.extractor.pictures import (
    LINEAR_CURVE,
    P3,
    SRGB,
    SRGB_CURVE,
    exif,
    gap,
    in_space,
    profile,
    saved,
    scene,
)

DISPLAY_P3 = profile(SRGB_CURVE, P3)


def greys(data):
    return decode(data).pixels[0, :, 0].tolist()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF"])
def test_a_profile_is_converted_to_srgb(format):
    stored = in_space(scene(), DISPLAY_P3)
    data = saved(
        stored, format, icc_profile=DISPLAY_P3, **{"quality": 98} if format != "TIFF" else {}
    )
    assert gap(decode(data).pixels, scene()) < 2.5 < gap(stored, scene()) / 2


def test_a_jpeg_2000_profile_is_converted_to_srgb():
    data = saved(in_space(scene(), DISPLAY_P3), "JPEG2000")
    header, color = data.index(b"jp2h") - 4, data.index(b"colr") - 4
    chunk = struct.pack(">I4sB2x", 11 + len(DISPLAY_P3), b"colr", 2) + DISPLAY_P3
    content = data[header + 4 : color] + chunk
    data = data[:header] + struct.pack(">I", 4 + len(content)) + content + data[color + 15 :]
    assert gap(decode(data).pixels, scene()) < 1


@pytest.mark.parametrize("icc", [DISPLAY_P3, profile(LINEAR_CURVE, P3)], ids=["p3", "linear"])
def test_every_colour_lands_where_littlecms_puts_it(icc):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8))
    expected = ImageCms.profileToProfile(image, io.BytesIO(icc), ImageCms.createProfile("sRGB"))
    assert abs(decode(saved(image, icc_profile=icc)).pixels.astype(int) - expected).max() <= 2


def test_a_grey_profile_is_converted_to_srgb():
    image = Image.fromarray(np.array([[0, 128, 255]], np.uint8))
    assert greys(saved(image, icc_profile=profile(LINEAR_CURVE))) == [0, 188, 255]


@pytest.mark.parametrize(
    "icc",
    [profile(SRGB_CURVE, SRGB), b"not a profile", DISPLAY_P3[:200], profile(LINEAR_CURVE)],
    ids=["srgb", "junk", "cut", "grey"],
)
def test_an_srgb_broken_or_unfitting_profile_changes_nothing(icc):
    assert gap(decode(saved(scene(), icc_profile=icc)).pixels, scene()) == 0


@pytest.mark.parametrize(("format", "mode"), [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("TIFF", "LAB")])
def test_other_colour_models_become_rgb(format, mode):
    assert gap(decode(saved(scene().convert(mode), format)).pixels, scene()) < 3


@pytest.mark.parametrize("format", ["PNG", "TIFF", "JPEG2000"])
def test_sixteen_bits_are_scaled_and_not_clipped(format):
    image = Image.fromarray(np.array([[0, 257, 32896, 65535]], np.uint16))
    assert greys(saved(image, format)) == [0, 1, 128, 255]


def test_a_deep_tiff_may_call_zero_white():
    image = Image.fromarray(np.array([[0, 65535]], np.uint16))
    tag = struct.pack("<HHI", Base.PhotometricInterpretation, 3, 1)
    assert greys(saved(image, "TIFF").replace(tag + b"\1", tag + b"\0")) == [255, 0]


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        ([0.2, 0.6, np.nan], np.float32, [51, 153, 0]),
        ([-100, 0, 400], np.float32, [0, 51, 255]),
        ([0, 200_000, 1_000_000], np.int32, [0, 51, 255]),
    ],
)
def test_samples_with_no_agreed_white_span_their_range(values, dtype, expected):
    assert greys(saved(Image.fromarray(np.array([values], dtype)), "TIFF")) == expected


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "JPEG2000", "AVIF", "HEIF"])
@pytest.mark.parametrize(("alpha", "seen"), [(0, 255), (128, 127), (255, 0)])
def test_transparency_is_laid_on_white(format, alpha, seen):
    data = saved(Image.new("RGBA", (16, 16), (0, 0, 0, alpha)), format)
    assert gap(decode(data).pixels, np.full((16, 16, 3), seen)) <= 1


@pytest.mark.parametrize(("format", "mode"), [("GIF", "P"), ("PNG", "L"), ("PNG", "I;16")])
def test_a_transparent_colour_is_white(format, mode):
    assert greys(saved(Image.new(mode, (2, 1), 0), format, transparency=0)) == [255, 255]


def test_every_png_variant_agrees_with_opencv():
    paths = sorted(needs.data("formats/png").glob("bas*.png"))
    assert len(paths) == 30
    for path in paths:
        stored = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        values = np.atleast_3d(stored) / np.iinfo(stored.dtype).max
        alpha = values[..., 3:] if values.shape[2] == 4 else 1
        seen = 255 * (values[..., 2::-1] * alpha + 1 - alpha)
        assert abs(decode(path.read_bytes()).pixels - seen).max() < 2, path


def test_the_transparent_backgrounds_of_pngsuite_are_white():
    paths = sorted(needs.data("formats/png").glob("tb*.png"))
    assert [greys(path.read_bytes())[0] for path in paths] == [255] * 9


def test_one_photo_saved_in_many_ways_gets_nearly_the_same_descriptors():
    paths = sorted(needs.data("descriptors").glob("*.png"))
    photo, *others = (Image.open(path).convert("RGB") for path in paths)
    deep = np.asarray(photo)[..., ::-1].astype(np.uint16) * 257
    copies = [
        saved(photo, "JPEG", quality=95, progressive=True),
        saved(photo.convert("CMYK"), "JPEG", quality=95),
        saved(photo.rotate(90, expand=True), "JPEG", quality=95, exif=exif({Base.Orientation: 6})),
        saved(in_space(photo, DISPLAY_P3), icc_profile=DISPLAY_P3),
        saved(photo.convert("RGBA")),
        cv2.imencode(".png", deep)[1].tobytes(),
        cv2.imencode(".tif", deep)[1].tobytes(),
        preview.jpeg(np.asarray(photo), 1024),
        *(saved(photo, format, quality=90) for format in ("WEBP", "AVIF", "HEIF")),
        *(saved(photo, format) for format in ("TIFF", "JPEG2000", "BMP")),
    ]
    original = classic.describe(np.asarray(photo))
    strangers = [classic.describe(np.asarray(other)) for other in others]
    for number, copy in enumerate(copies):
        for name, vector in classic.describe(decode(copy).pixels).items():
            usual = np.median([gap(original[name], stranger[name]) for stranger in strangers])
            assert gap(original[name], vector) < usual / 4, (number, name)
