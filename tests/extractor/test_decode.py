"""Formats, pages, boxes, sizes and refusals."""

import io
import struct
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from PIL.PngImagePlugin import PngInfo

from sia_extractor import classic, preview
from sia_extractor.decode import decode
from sia_extractor.decoding.readers.pillow import FORMATS
from sia_shared.errors import BadInput, TooLarge
from tests import needs
from tests.extractor.pictures import exif, gap, saved, scene

pytestmark = pytest.mark.filterwarnings("ignore:::PIL")

PEAK_GROWTH = """
import sys
from sia_extractor.decode import decode

def peak():
    return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])

before = peak()
decode(open(sys.argv[1], "rb"))
print(peak() - before)
"""


def claiming(width, height):
    """A BMP's header with no pixels behind it."""
    data = saved(Image.new("RGB", (1, 1)), "BMP")
    return data[:18] + struct.pack("<ii", width, height) + data[26:]


def test_every_sample_file_decodes_and_is_described():
    files = [path for path in needs.data("formats").rglob("*") if path.is_file()]
    assert len(files) == 98
    for path in files:
        with path.open("rb") as file:
            pixels = decode(file).pixels
        assert pixels.dtype == np.uint8 and pixels.flags.c_contiguous, path
        assert pixels.shape[2] == 3 and max(pixels.shape) <= 1024, path
        assert len(classic.describe(pixels)) == 7


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_known_by_content(format):
    picture = decode(saved(scene(), format))
    assert picture.metadata.format == format
    assert gap(picture.pixels, scene()) < 6


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_truncated_file_is_refused(format, share):
    data = saved(scene(), format)
    with pytest.raises(BadInput, match="truncated"):
        decode(data[: int(len(data) * share)])


JPEG_KINDS = [
    {},
    {"progressive": True},
    {"restart_marker_rows": 1},
    {"progressive": True, "restart_marker_blocks": 2, "subsampling": 0},
]


@pytest.mark.parametrize("options", JPEG_KINDS)
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize(("missing", "side"), [(1, 1024), (2, 1024), (2, 30)])
def test_a_jpeg_that_lacks_only_its_end_marker_is_read(options, mode, missing, side):
    data = saved(scene().convert(mode), "JPEG", exif=exif({Base.Orientation: 6}), **options)
    assert gap(decode(data[:-missing], side=side).pixels, decode(data, side=side).pixels) == 0


@pytest.mark.parametrize("options", JPEG_KINDS)
def test_a_jpeg_is_refused_wherever_its_picture_is_cut(options):
    noise = np.random.default_rng(0).integers(0, 256, (32, 24, 3), np.uint8)
    data = saved(Image.fromarray(noise), "JPEG", **options)
    for length in range(3, len(data) - 4):
        with pytest.raises(BadInput, match="truncated"):
            decode(data[:length])


def test_a_tiled_heic_with_tiles_missing_is_refused():
    data = needs.data("formats/heic/IMG_5195.HEIC").read_bytes()
    with pytest.raises(BadInput, match=r"truncated.* 400,000 bytes"):
        decode(data[:-400_000])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "not a supported image"),
        (b"\xff\xd8\xff", "JPEG file is truncated"),
        (saved(scene(), "PDF"), "PDF files are not supported"),
        (saved(scene(), "EPS"), "PostScript files are not supported"),
        (saved(scene(), "PPM"), "Netpbm files are not supported"),
        (b'<?xml version="1.0"?>\n<!-- a <b> -->\n<svg/>', "SVG files are not supported"),
        (saved(scene(), "TGA"), "not a supported image"),
    ],
    ids=["empty", "text", "signature", "pdf", "eps", "ppm", "svg", "tga"],
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        decode(data)


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_file_gives_a_picture_or_one_line(format):
    good = np.frombuffer(saved(scene(24, 16), format), np.uint8)
    random = np.random.default_rng(0)
    for _ in range(60):
        data = good.copy()
        data[random.integers(0, min(len(data), 400), 2)] = random.integers(0, 256, 2)
        try:
            assert decode(data.tobytes(), max_pixels=10_000).pixels.shape[2] == 3
        except (BadInput, TooLarge) as error:
            assert len(str(error).splitlines()) == 1


@pytest.mark.parametrize("size", [(16_000, 16_000), (60_000, 60_000)])
def test_too_many_pixels_are_refused_from_the_header(size):
    with pytest.raises(TooLarge, match=r"250,000,000 pixels \(SIA_MAX_PIXELS\)"):
        decode(claiming(*size))


def test_an_endless_sliver_is_refused_from_the_header():
    with pytest.raises(TooLarge, match="1,000,000 pixels a side"):
        decode(claiming(1, 200_000_000))


def test_the_pixel_limit_is_inclusive_and_holds_for_later_pages():
    data = saved(scene(10, 10), "TIFF", save_all=True, append_images=[scene(10, 11)])
    assert decode(data, max_pixels=100).metadata.pages == 2
    with pytest.raises(TooLarge, match="10x11"):
        decode(data, page=2, max_pixels=100)


def test_an_image_past_pillows_own_limit_is_read():
    picture = decode(saved(Image.new("L", (14_000, 13_000), 77), "JPEG"))
    assert picture.metadata.width == 14_000
    assert gap(picture.pixels, np.full((951, 1024, 3), 77)) < 1


@pytest.mark.parametrize(
    ("format", "mode", "options", "bytes_a_pixel"),
    [("JPEG", "RGB", {}, 1), ("PNG", "RGBA", {"compress_level": 1}, 5.5)],
)
def test_a_huge_image_is_never_copied(tmp_path, format, mode, options, bytes_a_pixel):
    Image.new(mode, (790, 36_861), "red").save(tmp_path / "tall", format, **options)
    growth = subprocess.check_output([sys.executable, "-c", PEAK_GROWTH, tmp_path / "tall"])
    assert int(growth) < 790 * 36_861 * bytes_a_pixel


@pytest.mark.parametrize("format", ["PNG", "JPEG", "JPEG2000"])
@pytest.mark.parametrize(("size", "shape"), [((1, 1), (1, 1, 3)), ((1, 3000), (1024, 1, 3))])
def test_slivers_decode(format, size, shape):
    assert decode(saved(scene(*size), format)).pixels.shape == shape


def test_an_image_that_fits_is_exactly_as_stored():
    assert gap(decode(saved(scene(1024, 30))).pixels, scene(1024, 30)) == 0


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("PNG", {}),
        ("JPEG", {"quality": 95, "subsampling": 0}),
        ("JPEG2000", {}),
        ("JPEG2000", {"num_resolutions": 1}),
        ("JPEG2000", {"num_resolutions": 2, "tile_size": (128, 128)}),
    ],
)
def test_a_large_image_and_a_box_in_it_are_reduced(format, options):
    image = scene(601, 401)
    data = saved(image, format, **options)
    whole, part = decode(data, side=60), decode(data, box=(200, 120, 300, 200), side=60)
    assert (whole.metadata.width, whole.metadata.height) == (601, 401)
    assert whole.pixels.shape == part.pixels.shape == (40, 60, 3)
    assert gap(whole.pixels, image.resize((60, 40))) < 7
    assert gap(part.pixels, image.resize((60, 40), box=(200, 120, 500, 320))) < 7


@pytest.mark.parametrize("side", [170, 110, 70])
def test_reducing_averages_fine_detail_away(side):
    checks = Image.fromarray((np.indices((200, 200)).sum(axis=0) % 2 * 255).astype(np.uint8))
    sampled = np.asarray(checks.resize((side, side), Image.Resampling.NEAREST))
    assert decode(saved(checks), side=side).pixels.std() < sampled.std() / 3


def test_a_small_box_keeps_the_full_resolution():
    data = saved(scene(800, 600), "JPEG")
    expected = Image.open(io.BytesIO(data)).crop((301, 203, 351, 243))
    assert gap(decode(data, box=(301, 203, 50, 40), side=64).pixels, expected) == 0


@given(
    st.sampled_from(["PNG", "TIFF", "WEBP"]),
    st.integers(1, 8),
    st.tuples(st.integers(-9, 19), st.integers(-9, 19), st.integers(10, 40), st.integers(10, 40)),
)
def test_a_box_is_clipped_and_cut_from_the_upright_image(format, orientation, box):
    data = saved(scene(30, 20), format, exif=exif({Base.Orientation: orientation}), lossless=True)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    x, y, width, height = box
    picture = decode(data, box=box)
    assert gap(picture.pixels, upright[max(y, 0) : y + height, max(x, 0) : x + width]) == 0
    assert (picture.metadata.height, picture.metadata.width) == upright.shape[:2]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF"])
def test_orientation_is_applied_exactly_once(format):
    stored = scene().transpose(Image.Transpose.ROTATE_90)
    assert gap(decode(saved(stored, format, exif=exif({Base.Orientation: 6}))).pixels, scene()) < 4


def test_the_eight_orientations_of_a_real_photo_agree():
    paths = sorted(needs.data("formats/exif-orientation").iterdir())
    first, *others = (decode(p.read_bytes(), box=(80, 400, 640, 480), side=80) for p in paths)
    assert [gap(first.pixels, other.pixels) < 3 for other in others] == [True] * 7


@pytest.mark.parametrize("box", [(120, 0, 5, 5), (-5, 0, 5, 5), (0, 80, 5, 5), (9, 9, 0, 5)])
def test_a_box_that_covers_nothing_is_refused(box):
    with pytest.raises(BadInput, match="no part of the 120x80 image"):
        decode(saved(scene()), box=box)


def test_boxes_on_a_reduced_copy_are_in_the_frame_of_the_original():
    picture = decode(saved(scene()), full_size=(1200, 800), box=(300, 200, 400, 9000))
    assert (picture.metadata.width, picture.metadata.height) == (1200, 800)
    assert gap(picture.pixels, scene().crop((30, 20, 70, 80))) == 0
    assert decode(saved(scene()), full_size=(1200, 800), box=(1199, 3, 1, 1)).pixels.size == 3


@pytest.mark.parametrize("format", ["TIFF", "GIF", "PNG", "WEBP", "MPO", "AVIF", "HEIF"])
def test_pages_are_counted_and_chosen(format):
    pages = [Image.new("RGB", (32, 32), color) for color in ("red", "lime", "blue")]
    data = saved(pages[0], format, save_all=True, append_images=pages[1:])
    for number, page in enumerate(pages, 1):
        picture = decode(data, page=number)
        assert (picture.metadata.page, picture.metadata.pages) == (number, 3)
        assert gap(picture.pixels, page) < 3
    for number in (0, 4):
        with pytest.raises(BadInput, match=f"no page {number}: the file has 3"):
            decode(data, page=number)


def test_the_primary_image_of_a_heif_is_its_first_page():
    red, *others = [Image.new("RGB", (32, 32), color) for color in ("red", "lime", "blue")]
    data = saved(red, "HEIF", save_all=True, append_images=others, primary_index=1)
    assert [decode(data, page=page).pixels[0, 0].argmax() for page in (1, 2, 3)] == [1, 0, 2]


def test_a_png_with_megabytes_of_text_is_read():
    info = PngInfo()
    info.add_text("History", "edited " * 400_000, zip=True)
    assert gap(decode(saved(scene(), pnginfo=info)).pixels, scene()) == 0


def test_a_preview_is_a_faithful_jpeg_with_no_metadata():
    tagged = saved(scene(), exif=exif({Base.Artist: "A. Painter"}))
    image = Image.open(io.BytesIO(preview.jpeg(decode(tagged).pixels, 60)))
    assert [marker for marker, _ in image.applist] == ["APP0"]
    assert gap(image, scene(60, 40)) < 3


def test_a_preview_is_never_enlarged():
    assert decode(preview.jpeg(np.asarray(scene()), 1024)).pixels.shape == (80, 120, 3)


def test_the_heavy_readers_are_imported_only_for_files_that_need_them(tmp_path):
    scene().save(tmp_path / "photo.jpg")
    script = """
import sys
from sia_extractor.decode import decode
decode(open(sys.argv[1], "rb"))
print(sorted({"imagecodecs", "rawpy", "tifffile"} & set(sys.modules)))"""
    command = [sys.executable, "-c", script, tmp_path / "photo.jpg"]
    assert subprocess.check_output(command, text=True) == "[]\n"
