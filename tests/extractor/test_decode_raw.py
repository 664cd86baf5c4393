"""Camera raw files: every make, previews, developing, and the full picture's coordinates."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from sia_extractor.decode import decode
from sia_shared.errors import BadInput, TooLarge
from tests.extractor import raws
from tests.extractor.pictures import exif, gap, saved, scene

pytestmark = pytest.mark.filterwarnings("ignore:::PIL")

SIZE = 1500, 1000
RED, BLUE = (200, 30, 30), (30, 30, 200)


def lit(*size):
    """The scene with a white corner, by which developing sets its exposure."""
    image = scene(*size)
    image.paste("white", (0, 0, size[0] // 5, size[1] // 5))
    return image


def flat(colour, size):
    return Image.new("RGB", size, colour)


def upright(image, orientation):
    image.getexif()[Base.Orientation] = orientation
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize(
    ("make", "camera"),
    [
        (raws.nef, "NIKON D850"),
        (raws.arw, "SONY ILCE-7"),
        (raws.cr2, "Canon EOS 6D"),
        (raws.cr3, "Canon EOS R"),
        (raws.orf, "OLYMPUS E-M1"),
        (raws.rw2, "Panasonic DC-X"),
        (raws.raf, "FUJIFILM X-A5"),
    ],
)
def test_each_make_gives_its_preview_upright_with_the_full_size_and_its_tags(
    make, camera, tmp_path
):
    (tmp_path / "photo").write_bytes(make(flat(RED, SIZE), scene(990, 660)))
    with (tmp_path / "photo").open("rb") as file:
        picture = decode(file)
    assert gap(picture.pixels, upright(scene(990, 660), 6)) < 3
    facts = picture.metadata
    assert (facts.format, facts.width, facts.height, facts.pages) == ("RAW", 1000, 1500, 1)
    assert (facts.camera, facts.photographer) == (camera, "A. Painter")
    assert (facts.date, facts.gps) == ("2021-04-11T15:47:53", (-33.86, -70.5))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("previews", [(), (lit(300, 200),)], ids=["developed", "preview"])
def test_a_box_is_cut_from_the_upright_picture_without_its_margin(orientation, previews):
    data = raws.dng(lit(300, 200), *previews, orientation=orientation, margin=8)
    picture, expected = decode(data, box=(20, 30, 150, 140)), upright(lit(300, 200), orientation)
    assert (picture.metadata.width, picture.metadata.height) == expected.size
    assert gap(picture.pixels, expected.crop((20, 30, 170, 170))) < 3


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_a_preview_that_is_stored_upright_is_not_turned_again(orientation):
    shown = upright(scene(300, 200), orientation)
    data = raws.dng(flat(RED, (300, 200)), shown, orientation=orientation)
    assert gap(decode(data, box=(20, 30, 150, 140)).pixels, shown.crop((20, 30, 170, 170))) < 3


@pytest.mark.parametrize("size", [(480, 320), (1000, 1000)], ids=["small", "cropped"])
def test_a_preview_that_is_small_or_of_another_shape_is_not_used(size):
    pixels = decode(raws.dng(lit(*SIZE), flat(BLUE, size)), side=600).pixels
    assert gap(pixels, lit(*SIZE).resize((600, 400))) < 3


def test_the_cheapest_source_with_enough_detail_is_used():
    data = raws.dng(lit(*SIZE), flat(BLUE, (1200, 800)), flat(RED, (990, 660)))
    assert gap(decode(data).pixels, flat(RED, (990, 660))) < 2
    assert gap(decode(data, box=(0, 0, 500, 500)).pixels, flat(BLUE, (400, 400))) < 2
    tiny = decode(data, box=(700, 500, 60, 40)).pixels
    assert gap(tiny, lit(*SIZE).crop((700, 500, 760, 540))) < 3


def test_a_file_without_a_white_balance_gets_no_cast():
    image = flat(RED, (100, 100))
    image.paste("white", (0, 0, 40, 40))
    data = raws.dng(image).replace(Base.AsShotNeutral.to_bytes(2, "little") + b"\5", b"\xfe\xff\5")
    assert gap(decode(data).pixels[50:, 50:], flat(RED, (50, 50))) < 3


def test_a_preview_that_an_editor_cropped_is_not_used():
    data = raws.dng(lit(300, 200), flat(BLUE, (300, 200)), xmp=b'<a crs:HasCrop="True"/>')
    assert gap(decode(data).pixels, lit(300, 200)) < 3


def test_a_file_with_a_broken_preview_is_developed():
    data = raws.dng(lit(300, 200), flat(BLUE, (300, 200)))
    huffman_table = data.rindex(b"\xff\xc4")
    data = data[: huffman_table + 5] + b"\xfe" * 16 + data[huffman_table + 21 :]
    assert gap(decode(data).pixels, lit(300, 200)) < 3


@pytest.mark.parametrize("previews_as", ["jpeg", "jpegxl"])
def test_sensor_data_that_libraw_cannot_decode_leaves_the_preview(previews_as):
    options = {"compression": "jpegxl", "compressionargs": {"effort": 1}, "margin": 8}
    preview = flat(BLUE, (600, 400))
    data = raws.dng(flat(RED, SIZE), preview, orientation=6, previews_as=previews_as, **options)
    picture = decode(data)
    assert (picture.metadata.height, picture.metadata.width) == SIZE
    assert gap(picture.pixels, flat(BLUE, (400, 600))) < 2
    with pytest.raises(BadInput, match="LibRaw cannot develop"):
        decode(raws.dng(flat(RED, SIZE), flat(BLUE, (150, 100)), **options))


@pytest.mark.parametrize("options", [{}, {"compression": "jpeg", "bitspersample": 12}])
def test_a_truncated_file_is_not_answered_from_its_thumbnail(options):
    options = options and options | {"compressionargs": {"lossless": True}, "tile": (64, 64)}
    data = raws.dng(lit(300, 200), **options)
    assert gap(decode(data).pixels, lit(300, 200)) < 3
    with pytest.raises(BadInput, match="truncated"):
        decode(data[: len(data) * 3 // 4])


def test_the_pixel_limit_is_for_the_sensor_and_not_the_preview():
    with pytest.raises(TooLarge, match="1500x1000"):
        decode(raws.dng(scene(*SIZE), scene(990, 660)), max_pixels=1_000_000)


@pytest.mark.parametrize("mode", ["RGB", "I;16"])
def test_a_tiff_that_names_a_camera_is_still_a_tiff(mode):
    image = scene() if mode == "RGB" else Image.fromarray(raws.mosaic(scene()) * np.uint16(16))
    data = saved(image, "TIFF", exif=exif(raws.main_tags("NIKON CORPORATION", "NIKON D850")))
    assert decode(data).metadata.format == "TIFF"
