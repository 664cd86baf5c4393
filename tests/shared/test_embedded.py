import io
import random
from pathlib import Path

import pytest

from sia_shared.domain.annotation import Metadata
from sia_shared.formats import embedded
from tests.extractor import raws
from tests.extractor.pictures import scene
from tests.shared.annotations import annotation, written
from tests.shared.photos import edit, photo

WITH_XMP = ["jpg", "png", "webp", "gif", "tif", "heic", "avif", "jp2"]
WRITTEN = ("-XMP:Subject=Zoë", "-HierarchicalSubject=Places|Rome", "-XMP:Description=Our trip")


def said(data):
    return embedded.read(io.BytesIO(data)).add_to(Metadata(width=1, height=1))


@pytest.mark.parametrize("suffix", WITH_XMP)
def test_xmp_is_found_and_leaves_the_fingerprint_as_it_was(suffix, tmp_path):
    path = photo(tmp_path / f"1.{suffix}")
    plain = said(path.read_bytes())
    edit(path, *WRITTEN, "-Artist=Ann")
    found = said(path.read_bytes())
    assert found.keywords == (("Places", "Rome"), ("Zoë",))
    assert found.captions == {"x-default": "Our trip"}
    other = said(photo(tmp_path / f"2.{suffix}", seed=1).read_bytes())
    assert found.fingerprint == plain.fingerprint != other.fingerprint


@pytest.mark.parametrize("make", [raws.nef, raws.arw, raws.orf, raws.cr2])
def test_so_it_is_in_raw_files(make, tmp_path):
    path, other = tmp_path / f"1.{make.__name__}", scene().rotate(180)
    path.write_bytes(make(scene(), scene()))
    plain = said(path.read_bytes())
    edit(path, "-m", "-XMP:Subject=Zoë")
    found = said(path.read_bytes())
    assert found.keywords == (("Zoë",),)
    assert found.fingerprint == plain.fingerprint != said(make(other, other)).fingerprint


def test_fingerprints_stay_as_sidecars_have_stored_them():
    sample = Path(__file__).parents[2] / "sia/samples/dog.jpg"
    assert said(sample.read_bytes()).fingerprint == "8dff3a6bf89f5905"


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(
    "coding",
    [(), ("-CodedCharacterSet=UTF8",), ("-CodedCharacterSet=\x1b-A",)],
    ids=["undeclared", "UTF-8", "Latin-1"],
)
def test_iptc_is_read_in_its_character_set(suffix, coding, tmp_path):
    edits = (*coding, "-IPTC:Keywords=Jürgen", "-IPTC:Caption-Abstract=Grüße")
    found = said(photo(tmp_path / f"1.{suffix}", *edits).read_bytes())
    assert (found.keywords, found.captions) == ((("Jürgen",),), {"x-default": "Grüße"})


def test_keywords_of_xmp_iptc_and_windows_add_up(tmp_path):
    long = "x" * 70
    edits = [f"-{tag}={word}" for tag in ("XMP:Subject", "IPTC:Keywords") for word in ("a", long)]
    path = photo(tmp_path / "1.jpg", *edits, "-IPTC:Keywords=b", "-XPKeywords=c;a")
    assert said(path.read_bytes()).keywords == (("a",), (long,), ("b",), ("c",))


def test_xmp_too_long_for_one_jpeg_segment_is_whole(tmp_path):
    words = [f"{number:0100}" for number in range(600)]
    path = photo(tmp_path / "1.jpg", *(f"-XMP:Subject={word}" for word in words))
    assert b"xmp/extension" in path.read_bytes()
    assert said(path.read_bytes()).keywords == tuple((word,) for word in words)


def test_our_keywords_in_a_photo_are_not_a_persons(tmp_path):
    path = photo(tmp_path / "1.jpg", xmp=written("xmp", [annotation()]))
    edit(path, "-Subject+=holiday")
    assert said(path.read_bytes()).keywords == (("holiday",),)


@pytest.mark.parametrize("suffix", WITH_XMP)
def test_a_damaged_file_is_read_as_far_as_it_goes(suffix, tmp_path):
    data, chance = photo(tmp_path / f"1.{suffix}", *WRITTEN).read_bytes(), random.Random(0)
    for _ in range(100):
        damaged = bytearray(data[: chance.choice([len(data), chance.randrange(1, len(data))])])
        for _ in range(4):
            damaged[int(len(damaged) * chance.random() ** 3)] = chance.randrange(256)
        assert len(said(bytes(damaged)).fingerprint) == 16
