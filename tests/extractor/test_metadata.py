import json
import struct
import subprocess
from pathlib import Path

import pytest
from PIL.ExifTags import GPS, IFD, Base

from sia_extractor.decode import decode
from sia_shared.domain.annotation import Metadata
from tests import needs
from tests.extractor.pictures import exif, gap, saved, scene

pytestmark = pytest.mark.filterwarnings("ignore:::PIL")

TAGGED_FORMATS = ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF"]
PLACE = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (33.0, 51.0, 36.0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (70.0, 30.0, 0.0),
}


def read(tags, format="JPEG"):
    return decode(saved(scene(), format, exif=exif(tags))).metadata


@pytest.mark.parametrize("format", TAGGED_FORMATS)
def test_date_photographer_camera_and_place_are_read(format):
    tags = {
        Base.Artist: "A. Painter",
        Base.Make: "Acme",
        Base.Model: "Box 2",
        Base.DateTime: "2024:01:01 00:00:00",
        IFD.Exif: {Base.DateTimeOriginal: "2021:04:11 15:47:53", Base.OffsetTimeOriginal: "-05:00"},
        IFD.GPSInfo: PLACE,
    }
    assert read(tags, format) == Metadata(
        width=120,
        height=80,
        format=format,
        date="2021-04-11T15:47:53-05:00",
        photographer="A. Painter",
        camera="Acme Box 2",
        gps=(-33.86, -70.5),
    )


def test_a_make_that_the_model_repeats_is_said_once():
    assert read({Base.Make: "NIKON CORPORATION", Base.Model: "NIKON D3S"}).camera == "NIKON D3S"


def test_text_becomes_one_short_printable_line():
    assert read({Base.Artist: "Zoë 山田".encode()}).photographer == "Zoë 山田"
    assert read({Base.Artist: " A\x01\nB\0\0"}).photographer == "A B"
    assert len(read({Base.Artist: "x" * 9000}).photographer) == 200


@pytest.mark.parametrize(
    "tags",
    [
        {Base.DateTime: "0000:00:00 00:00:00"},
        {Base.DateTime: "    :  :     :  :  "},
        {Base.Artist: "  ", Base.Make: ""},
        {Base.Orientation: 9},
        {IFD.GPSInfo: {GPS.GPSLatitude: (1.0, 2.0, 3.0)}},
        {IFD.GPSInfo: PLACE | {GPS.GPSLatitude: (95.0, 0.0, 0.0)}},
        {IFD.GPSInfo: dict.fromkeys([GPS.GPSLatitude, GPS.GPSLongitude], (0.0, 0.0, 0.0))},
    ],
)
def test_blank_and_impossible_values_are_left_out(tags):
    assert read(tags) == Metadata(width=120, height=80, format="JPEG")


@pytest.mark.parametrize("format", TAGGED_FORMATS[:-1])
@pytest.mark.parametrize("start", [b"junkjunk", b"MM\0*\x7f\xff\xff\xff", b"MM\0*\0\0\0\x09"])
def test_broken_exif_never_fails_a_good_picture(format, start):
    tags, header = exif({Base.Artist: "A. Painter"}), b"MM\0*\0\0\0\x08"
    if format == "PNG":  # its checksum must cover the broken bytes
        tags = tags.replace(header, start)
    data = saved(scene(), format, exif=tags).replace(header, start)
    assert start in data
    assert gap(decode(data).pixels, scene()) < 4


def test_a_tiff_whose_exif_points_nowhere_is_read():
    data = saved(scene(), "TIFF", exif=exif({IFD.Exif: {Base.ISOSpeedRatings: 100}}))
    pointer = data.index(struct.pack("<HHI", IFD.Exif, 4, 1)) + 8
    assert gap(decode(data[:pointer] + b"\xff" * 4 + data[pointer + 4 :]).pixels, scene()) == 0


@pytest.mark.parametrize("tag", ["XMP-dc:Creator", "IPTC:By-line"])
@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_photographers_are_also_found_where_catalogues_write_them(tmp_path, tag, format):
    path = tmp_path / f"scan.{format}"
    scene().save(path)
    names = [f"-{tag}=Zoë", f"-{tag}=<Bo> & Co", "-charset", "iptc=UTF8"]
    subprocess.run([needs.program("exiftool"), "-q", *names, path], check=True)
    assert decode(path.read_bytes()).metadata.photographer == "Zoë; <Bo> & Co"


def test_camera_files_read_as_exiftool_reads_them():
    folders = needs.data("formats/camera-jpeg"), needs.data("formats/heic")
    tags = ["-Model", "-DateTimeOriginal", "-Composite:GPSLatitude#", "-Composite:GPSLongitude#"]
    command = [needs.program("exiftool"), "-q", "-json", "-d", "%FT%T", *tags, *folders]
    rows = json.loads(subprocess.check_output(command))
    assert len(rows) == 5
    for row in rows:
        found = decode(Path(row["SourceFile"]).read_bytes()).metadata
        assert found.date.startswith(row["DateTimeOriginal"])
        assert found.camera.endswith(row["Model"])
        place = (row["GPSLatitude"], row["GPSLongitude"]) if "GPSLatitude" in row else None
        assert found.gps == pytest.approx(place)
