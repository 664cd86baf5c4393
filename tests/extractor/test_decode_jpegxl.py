import imagecodecs
import numpy as np
import pytest
from PIL.ExifTags import Base

from sia_extractor.decode import decode
from sia_shared.errors import BadInput, TooLarge
from tests.extractor import jpegxl
from tests.extractor.pictures import P3, SRGB_CURVE, box, exif, gap, in_space, profile, saved, scene

RGB = np.asarray(scene())
XMP = b"""<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:creator><Seq><li>A. Painter</li></Seq></dc:creator></Description></RDF>"""


def jxl(values, **options):
    return bytes(imagecodecs.jpegxl_encode(values, effort=1, **options))


def from_jpeg(image, **options):
    return bytes(imagecodecs.jpegxl_encode_jpeg(saved(image, "JPEG", quality=98, **options)))


@pytest.mark.parametrize("options", [{"lossless": True}, {"level": 95}, {"usecontainer": True}])
@pytest.mark.parametrize("values", [RGB, RGB[..., 1]], ids=["colour", "grey"])
def test_lossless_lossy_and_grey_files_are_read(values, options):
    picture = decode(jxl(values, **options), box=(10, 20, 60, 40))
    expected = RGB if values.ndim == 3 else RGB[..., [1, 1, 1]]
    assert (picture.metadata.format, picture.metadata.width) == ("JXL", 120)
    assert gap(picture.pixels, expected[20:60, 10:70]) < 2


@pytest.mark.parametrize("channels", [2, 4])
def test_transparency_is_laid_on_white(channels):
    values = np.zeros((16, 16, channels), np.uint8)
    values[..., -1] = 128
    assert gap(decode(jxl(values)).pixels, np.full((16, 16, 3), 127)) <= 1


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize(("light", "value"), [(0.2158, 128), (0.002, 7)])
def test_linear_light_is_encoded_with_its_shadows(lossless, light, value):
    data = jpegxl.encode(np.full((16, 16, 3), light), primaries=1, transfer=8, lossless=lossless)
    assert gap(decode(data).pixels, np.full((16, 16, 3), value)) < 1


def test_the_profile_the_orientation_and_the_tags_are_applied():
    icc, tags = profile(SRGB_CURVE, P3), exif({Base.Orientation: 6, Base.Model: "Box 2"})
    stored = in_space(scene(), icc).rotate(90, expand=True)
    picture = decode(from_jpeg(stored, icc_profile=icc, exif=tags, xmp=XMP))
    assert gap(picture.pixels, RGB) < 2.5
    assert (picture.metadata.camera, picture.metadata.photographer) == ("Box 2", "A. Painter")


@pytest.mark.parametrize(
    "tags",
    [box(b"xml ", XMP), box(b"brob", b"xml ", imagecodecs.brotli_encode(XMP))],
    ids=["plain", "compressed"],
)
def test_tags_are_read_beside_a_broken_box(tags):
    data = jxl(RGB, usecontainer=True) + box(b"brob", b"Exif", b"junk") + tags
    assert decode(data).metadata.photographer == "A. Painter"


def test_frames_are_pages():
    data = jxl(np.stack([RGB, RGB[::-1], ~RGB]))
    picture = decode(data, page=2)
    assert (picture.metadata.pages, gap(picture.pixels, RGB[::-1])) == (3, 0)
    with pytest.raises(BadInput, match="no page 4"):
        decode(data, page=4)


def test_a_truncated_or_oversized_file_is_refused():
    with pytest.raises(BadInput, match="truncated"):
        decode(jxl(RGB)[:-50])
    with pytest.raises(TooLarge, match="120x80"):
        decode(jxl(RGB)[:60], max_pixels=9000)
