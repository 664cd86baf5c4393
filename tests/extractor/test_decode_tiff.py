"""TIFF as scanners, editors, microscopes and surveys write it."""

import io

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import Base

from sia_extractor.decode import decode
from sia_extractor.decoding import strips
from sia_shared.errors import BadInput, TooLarge
from tests.extractor.pictures import LINEAR_CURVE, SRGB, gap, profile, saved, scene

RGB = np.array(scene())
RGB[0, 0], RGB[0, 1] = 0, 255
GREY = RGB[..., 1]


def tiff(values, planar=False, tags=(), **options):
    file = io.BytesIO()
    if values.ndim == 3:
        options = {"photometric": "rgb", "planarconfig": 1 + planar} | options
    extra = [(code, "s" if isinstance(value, str) else "H", 1, value) for code, value in tags]
    tifffile.imwrite(
        file, np.moveaxis(values, 2, 0) if planar else values, extratags=extra, **options
    )
    return file.getvalue()


def grey(data):
    return decode(data).pixels[..., 0]


@given(
    sample=st.sampled_from(
        [("u1", 1), ("u2", 257), ("i2", 100), ("u4", 1e7), ("f2", 1 / 255), ("f4", 1), ("f8", 9)]
    ),
    planar=st.booleans(),
    layout=st.sampled_from([{}, {"rowsperstrip": 7}, {"tile": (32, 48)}, {"bigtiff": True}]),
    compression=st.sampled_from([None, "lzw", "zlib", "zstd", "packbits"]),
    byteorder=st.sampled_from("<>"),
    box=st.tuples(st.integers(0, 119), st.integers(0, 79), st.integers(1, 120), st.integers(1, 80)),
)
def test_every_layout_gives_the_same_picture(sample, planar, layout, compression, byteorder, box):
    values = (RGB * float(sample[1])).astype(sample[0])
    data = tiff(values, planar, compression=compression, byteorder=byteorder, **layout)
    x, y, width, height = box
    assert gap(decode(data, box=box).pixels, RGB[y : y + height, x : x + width]) == 0


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "zlib", "predictor": True},
        {"compression": "lerc", "tile": (32, 32)},
        {"compression": "lzma", "rowsperstrip": 9},
    ],
)
def test_a_large_picture_is_reduced_across_its_strips(options, monkeypatch):
    monkeypatch.setattr(strips, "STRIP_PIXELS", 1000)
    data = tiff((RGB / 255).astype("f4"), **options)
    assert (
        gap(decode(data, side=30).pixels, decode(saved(Image.fromarray(RGB)), side=30).pixels) == 0
    )


@pytest.mark.parametrize("options", [{"tile": (32, 32)}, {"planar": True}])
def test_jpeg_inside_is_read(options):
    assert gap(decode(tiff(RGB, compression="jpeg", **options)).pixels, RGB) < 4


@pytest.mark.parametrize(
    ("dtype", "scale", "marker", "declared"),
    [
        ("f4", 1 / 255, -9999, "-9999"),
        ("f4", 1 / 255, 0.123, "0.123"),
        ("f4", 1 / 255, np.nan, "nan"),
        ("f4", 1 / 255, -3.4028235e38, "-3.4028234663852886e+38"),
        ("f4", 1 / 255, -9999, None),
        ("f8", 1 / 255, -np.inf, None),
        ("i2", 10, -32768, None),
        ("u2", 10, 65535, "65535"),
    ],
)
def test_no_data_is_black_and_leaves_the_rest_alone(dtype, scale, marker, declared):
    values, expected = (GREY * float(scale)).astype(dtype), GREY.copy()
    values[-6:], expected[-6:] = marker, 0
    assert gap(grey(tiff(values, tags=[(42113, declared)] if declared else [])), expected) == 0


@pytest.mark.parametrize("scale", [10, 257])
def test_a_colour_has_no_data_only_where_all_its_bands_have_none(scale):
    values = np.array([[[0] * 3, [254] * 3, [0] * 3, [0] * 3]], "u2") * np.uint16(scale)
    values[0, 2:] = (65535, 0, 0), (65535, 65535, 65535)
    pixels = decode(tiff(values, tags=[(42113, "65535")])).pixels
    assert pixels[0, 2:].tolist() == [[255, 0, 0], [0, 0, 0]]


def test_tiles_that_are_left_out_have_no_data():
    file, tile = io.BytesIO(), np.full((16, 16), 0.2, "f4")
    tifffile.imwrite(file, iter([tile, None] * 2), shape=(20, 30), dtype="f4", tile=(16, 16))
    assert grey(file.getvalue()).tolist() == [[51] * 16 + [0] * 14] * 20


@pytest.mark.parametrize(
    "values",
    [
        GREY / 10 + 280.0,
        GREY / 5000,
        GREY * np.uint16(16),
        GREY * np.uint16(4) + 29_000,
        (GREY.astype(int) - 128).astype("i1"),
    ],
    ids=["kelvin", "reflectance", "12 bits in 16", "thermal", "signed"],
)
def test_readings_are_stretched_to_be_seen(values):
    assert gap(grey(tiff(values)), GREY) == 0


def test_a_dim_photo_is_not_stretched():
    assert gap(decode(tiff(RGB // 5 * np.uint16(257))).pixels, RGB // 5) == 0


def test_a_few_wild_readings_do_not_darken_the_rest():
    values = GREY.astype("f4")
    values[40, 40] = 1e9
    assert abs(grey(tiff(values)).std() / GREY.std() - 1) < 0.3


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(("dtype", "scale"), [("u1", 1), ("u2", 40), ("f4", 1 / 255)])
def test_of_many_bands_the_named_colours_or_the_first_three_are_shown(planar, dtype, scale):
    bands = (np.dstack([RGB, GREY // 2, GREY // 3]) * float(scale)).astype(dtype)
    assert gap(decode(tiff(bands, planar, photometric="minisblack")).pixels, RGB) == 0
    names = "".join(
        f'<Item name="DESCRIPTION" sample="{band}" role="description">{name}</Item>'
        for band, name in enumerate(["NIR", "Red edge", "Blue", "Green", "Red"])
    )
    tags = [(42112, f"<GDALMetadata>{names}</GDALMetadata>")]
    data = tiff(bands[..., ::-1], planar, tags, photometric="minisblack")
    assert gap(decode(data).pixels, RGB) == 0


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(("dtype", "scale"), [("u1", 1), ("u2", 257), ("f4", 1 / 255)])
@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha", "unspecified"])
@pytest.mark.parametrize("colours", [RGB, GREY[..., None]], ids=["rgb", "grey"])
def test_alpha_is_laid_on_white_and_another_band_is_not_alpha(planar, dtype, scale, kind, colours):
    stored = colours * 0.6 if kind == "assocalpha" else colours
    values = (np.dstack([stored, np.full(GREY.shape, 153)]) * scale).astype(dtype)
    photometric = "rgb" if colours is RGB else "minisblack"
    pixels = decode(tiff(values, planar, photometric=photometric, extrasamples=[kind])).pixels
    seen = colours if kind == "unspecified" else colours * 0.6 + 102
    assert gap(pixels, np.broadcast_to(seen, RGB.shape)) < 1


def test_deep_inks_and_linear_light_become_srgb():
    inks = np.asarray(scene().convert("CMYK")) * np.uint16(257)
    assert gap(decode(tiff(inks, planar=True, photometric="separated")).pixels, scene()) == 0
    light = np.array([[[0.002] * 3, [0.2158] * 3, [40] * 3]], "f4")
    assert grey(tiff(light, iccprofile=profile(LINEAR_CURVE, SRGB))).tolist() == [[7, 128, 255]]


def test_orientation_and_tags_are_read_from_a_deep_file():
    tags = [(Base.Orientation, 6), (Base.Artist, "A. Painter")]
    picture = decode(tiff(np.rot90(RGB) / 255, planar=True, tags=tags), box=(10, 20, 30, 40))
    assert gap(picture.pixels, RGB[20:60, 10:40]) == 0
    assert (picture.metadata.width, picture.metadata.photographer) == (120, "A. Painter")


@pytest.mark.parametrize("subifds", [0, 1])
def test_thumbnails_and_the_levels_of_a_pyramid_are_not_pages(subifds):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(RGB[::4, ::4], subfiletype=1, subifds=subifds)
        writer.write(RGB)
        writer.write(RGB[::-1], subifds=subifds)
        writer.write(RGB[::2, ::2], subfiletype=1)
    first, second = (decode(file.getvalue(), page=page) for page in (1, 2))
    assert (first.metadata.pages, gap(first.pixels, RGB), gap(second.pixels, RGB[::-1])) == (
        2,
        0,
        0,
    )


@pytest.mark.parametrize("options", [{}, {"compression": "lzw"}, {"tile": (32, 32)}])
def test_a_truncated_or_oversized_deep_file_is_refused(options):
    data = tiff(RGB / 255, **options)
    with pytest.raises(BadInput, match="truncated"):
        decode(data[:-100])
    with pytest.raises(TooLarge, match="120x80"):
        decode(data[:1000], max_pixels=9000)


def test_a_tile_far_larger_than_the_limit_is_refused():
    with pytest.raises(TooLarge, match="strip or tile"):
        decode(tiff(GREY / 255, tile=(512, 512), compression="zlib"), max_pixels=10_000)
