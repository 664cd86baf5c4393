import json
import struct
import subprocess
from pathlib import Path
from unittest.mock import ANY

import pytest
from PIL.ExifTags import GPS, IFD, Base

from sia_extractor.decode import decode
from sia_shared.domain.annotation import Metadata
from tests import needs
from tests.extractor.pictures import exif, gap, saved, scene
from tests.shared.photos import photo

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
        fingerprint=ANY,
    )


def test_keywords_caption_and_fingerprint_are_those_of_the_whole_file(tmp_path):
    data = photo(tmp_path / "1.jpg", "-IPTC:Keywords=trip", "-XMP:Description=Us").read_bytes()
    facts = decode(data, box=(1, 1, 9, 9)).metadata
    assert (facts.keywords, facts.captions) == ((("trip",),), {"x-default": "Us"})
    assert facts.fingerprint == decode(photo(tmp_path / "2.jpg").read_bytes()).metadata.fingerprint
    assert facts.fingerprint


@pytest.mark.parametrize(
    ("spelt", "date"),
    [
        ("2019-03-04 10:11:12", "2019-03-04T10:11:12"),
        ("2019-03-04T10:11:12", "2019-03-04T10:11:12"),
        ("2019/03/04 10:11:12", "2019-03-04T10:11:12"),
        ("2019.03.04 10.11.12", "2019-03-04T10:11:12"),
        ("2019:03:04:10:11:12", "2019-03-04T10:11:12"),
        ("2019-03-04_10-11-12", "2019-03-04T10:11:12"),
        ("20190304_101112", "2019-03-04T10:11:12"),
        ("2019: 3: 4  9: 1: 2", "2019-03-04T09:01:02"),
        ("2019:03:04 10:11", "2019-03-04T10:11:00"),
        ("2019:03:04 10:11:12.5", "2019-03-04T10:11:12.500000"),
        ("2019-03-04T10:11:12Z", "2019-03-04T10:11:12+00:00"),
        ("2019-03-04T10:11-05:00", "2019-03-04T10:11:00-05:00"),
        ("2019:03:04 10:11:12+0530", "2019-03-04T10:11:12+05:30"),
        ("Mon Mar  4 10:11:12 2019", "2019-03-04T10:11:12"),
        ("4 March 2019 10:11:12", "2019-03-04T10:11:12"),
        ("Mar 4, 2019 10:11:12 PM", "2019-03-04T22:11:12"),
        ("04.03.2019 10:11:12", "2019-03-04T10:11:12"),
        ("3/25/2019 12:11:12 AM", "2019-03-25T00:11:12"),
        ("25/03/2019 10:11:12", "2019-03-25T10:11:12"),
        ("2019:03:04", "2019-03-04"),
        ("2015:08:22 24:08:19", "2015-08-22"),
        ("2019:03:04   :  :  ", "2019-03-04"),
        ("03/04/2019 10:11:12", None),
        ("2019:02:30 10:11:12", None),
        ("0000:00:00 00:00:00", None),
        ("last spring", None),
    ],
)
def test_the_date_taken_is_read_as_spelt_and_never_replaced_by_the_last_change(spelt, date):
    tags = {Base.DateTime: "2024:01:01 09:00:00", IFD.Exif: {Base.DateTimeOriginal: spelt}}
    assert read(tags).date == date


@pytest.mark.parametrize(
    "tags",
    [
        ["-XMP-exif:DateTimeOriginal=1962:03:04 10:11:12+01:00"],
        ["-XMP-photoshop:DateCreated=1962:03:04 10:11:12+01:00"],
        ["-IPTC:DateCreated=1962:03:04", "-IPTC:TimeCreated=10:11:12+01:00"],
    ],
)
def test_a_catalogued_date_comes_before_the_scan_and_the_last_change(tmp_path, tags):
    scene().save(tmp_path / "scan.jpg", exif=exif({Base.DateTime: "2024:01:01 09:00:00"}))
    command = [needs.program("exiftool"), "-q", "-EXIF:CreateDate=2020:01:01 09:00:00", *tags]
    subprocess.run([*command, tmp_path / "scan.jpg"], check=True)
    assert decode((tmp_path / "scan.jpg").read_bytes()).metadata.date == "1962-03-04T10:11:12+01:00"


@pytest.mark.parametrize(
    ("declared", "name", "codec"),
    [
        (b"", "Jürgen", "latin-1"),
        (b"", "Jürgen", "utf-8"),
        (b"\x1b%G", "Jürgen 山田", "utf-8"),
        (b"\x1b.A", "Jürgen", "latin-1"),
        (b"\x1b-A", "Ã©", "latin-1"),
        (b"\x1b(B\x1b-B", "Łukasz", "iso8859-2"),
        (b"\x1b-L", "Юрий", "iso8859-5"),
    ],
)
def test_a_byline_is_read_in_the_character_set_that_iptc_declares(declared, name, codec):
    fields = [(b"\x1c\1\x5a", declared), (b"\x1c\2\x50", name.encode(codec))]
    block = b"".join(key + len(value).to_bytes(2) + value for key, value in fields if value)
    segment = b"Photoshop 3.0\x008BIM\4\4\0\0" + len(block).to_bytes(4) + block
    marked = b"\xff\xed" + (2 + len(segment)).to_bytes(2) + segment
    assert decode(saved(scene(), "JPEG", extra=marked)).metadata.photographer == name


def test_a_make_that_the_model_repeats_is_said_once():
    assert read({Base.Make: "NIKON CORPORATION", Base.Model: "NIKON D3S"}).camera == "NIKON D3S"


def test_text_becomes_one_short_printable_line():
    assert read({Base.Artist: "Zoë 山田".encode()}).photographer == "Zoë 山田"
    assert read({Base.Artist: "Jürgen".encode("latin-1")}).photographer == "Jürgen"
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
    assert read(tags) == Metadata(width=120, height=80, format="JPEG", fingerprint=ANY)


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
