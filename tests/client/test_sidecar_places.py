"""Each photo has sidecars of its own, where its owner's tools look for them."""

import shutil

import pytest

from sia.files import Outcome
from sia_shared.domain.annotation import Metadata
from sia_shared.formats import embedded
from tests.client.sidecars import annotate, snapshot, write
from tests.client.test_sidecar_keywords import RELEASED
from tests.shared.annotations import annotation
from tests.shared.photos import edit, photo, subjects, tags

DEVELOPED = ("-XMP-crs:Exposure2012=1.5", "-XMP-tiff:Orientation#=6", "-Subject=trip", "-Rating=3")
MARKS = [("-SidecarForExtension=NEF",), ("-XMP-crs:RawFileName=x.NEF",), ()]
SETTINGS = {"Exposure2012", "Orientation", "SidecarForExtension", "RawFileName"}


@pytest.fixture(params=["beside", "-o", "-o the same folder"])
def out(request, tmp_path):
    return {"beside": None, "-o": tmp_path / "out"}.get(request.param, tmp_path / "photos")


@pytest.fixture
def raw(tmp_path):
    return photo(tmp_path / "photos/x.NEF")


@pytest.fixture
def jpeg(tmp_path):
    return photo(tmp_path / "photos/x.jpg", seed=1)


def found(concept, fingerprint, **changes):
    """A search result."""
    metadata = Metadata(width=1, height=1, fingerprint=fingerprint)
    return Outcome("1.jpg", None, annotation(concept, "1.jpg", metadata=metadata, **changes))


def all_subjects(folder):
    return sorted(subjects(path) for path in folder.rglob("*.xmp"))


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("raw_is_there", [True, False])
def test_a_jpeg_takes_only_peoples_words_from_a_raws_sidecar(raw, jpeg, mark, raw_is_there, out):
    edit(short := raw.with_suffix(".xmp"), *DEVELOPED, *mark)
    before = short.read_bytes()
    if not raw_is_there:
        raw.unlink()
    said = tags(annotate(jpeg, "cat", out))
    assert (said["Subject"], said["Rating"]) == (["trip", "cat"], 3)
    assert not said.keys() & SETTINGS
    assert short.read_bytes() == before


@pytest.mark.parametrize("mark", [MARKS[0], ("-SidecarForExtension=JPG",)])
def test_later_edits_to_the_short_name_are_merged(jpeg, mark, out):
    edit(short := jpeg.with_suffix(".xmp"), *DEVELOPED, *mark)
    annotate(jpeg, "cat", out)
    edit(short, "-Subject=beach", "-Rating=5")
    said = tags(annotate(jpeg, "cat", out))
    assert (said["Subject"], said["Rating"]) == (["beach", "cat"], 5)


def test_the_settings_that_the_first_version_gave_a_jpeg_are_taken_back(raw, jpeg, out):
    edit(raw.with_suffix(".xmp"), *DEVELOPED, *MARKS[0])
    edit(shutil.copyfile(RELEASED, jpeg.with_name("x.jpg.xmp")), *DEVELOPED, *MARKS[0])
    for _ in range(2):
        said = tags(annotate(jpeg, "cat", out))
        assert (said.keys() & SETTINGS, said["Rating"]) == (set(), 3)


def test_a_raw_file_is_written_for_lightroom_and_for_darktable(raw, out):
    edit(raw.with_suffix(".xmp"), *DEVELOPED)
    edit(raw.with_name("x.NEF.xmp"), "-Subject=dark", "-Rating=1")
    long = annotate(raw, "cat", out)
    lightrooms, darktables = tags(long.with_name("x.xmp")), tags(long)
    assert set(lightrooms["Subject"]) == set(darktables["Subject"]) == {"trip", "dark", "cat"}
    assert (lightrooms["Rating"], lightrooms["Exposure2012"], darktables["Rating"]) == (3, 1.5, 1)
    assert "Exposure2012" not in darktables


@pytest.mark.parametrize("edited", ["x.xmp", "x.NEF.xmp"])
def test_a_raw_files_two_sidecars_follow_each_others_keywords(raw, edited, out):
    long = annotate(raw, "cat", out)
    edit(long.with_name(edited), "-Subject=beach")
    for _ in range(2):
        annotate(raw, "cat", out)
        assert subjects(long) == subjects(long.with_name("x.xmp")) == ["beach"]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("developed", [True, False])
def test_a_raw_and_its_jpeg_keep_their_own_answers(raw, jpeg, step, developed, out, tmp_path):
    def run():
        return [annotate(*each, out) for each in [(raw, "cat"), (jpeg, "dog")][::step]][::step]

    if developed:
        edit(raw.with_suffix(".xmp"), *DEVELOPED)
    raws, jpegs = run()
    before = snapshot(tmp_path)
    run()
    assert snapshot(tmp_path) == before
    theirs = ["trip"] * developed
    assert subjects(raws) == subjects(raws.with_name("x.xmp")) == [*theirs, "cat"]
    assert subjects(jpegs) == [*theirs, "dog"]


def test_of_two_raw_files_the_short_name_is_the_cameras(raw, out):
    for path, concept in ((photo(raw.with_suffix(".dng"), seed=2), "dog"), (raw, "cat")) * 2:
        short = annotate(path, concept, out).with_name("x.xmp")
    assert (subjects(short), tags(short)["SidecarForExtension"]) == (["cat"], "NEF")


@pytest.mark.parametrize(("name", "each"), [("IMG_0001.JPG", 1), ("IMG_0001.CR2", 2)])
def test_two_photos_of_one_name_are_never_mixed(name, each, tmp_path, capsys):
    first, second = (photo(tmp_path / str(seed) / name, seed=seed) for seed in (1, 2))
    edit(f"{second}.xmp", "-Subject=holiday")
    for _ in range(2):
        usual = annotate(first, "cat", tmp_path / "out")
        annotate(second, "dog", tmp_path / "out")
        assert all_subjects(tmp_path / "out") == [["cat"]] * each + [["holiday", "dog"]] * each
    assert subjects(usual) == ["cat"]
    assert "another photo has this name" in capsys.readouterr().err


@pytest.mark.parametrize("fingerprints", [("aa", "bb"), (None, None)])
def test_nor_are_two_search_results(fingerprints, tmp_path):
    for step in (1, -1):
        write(*list(map(found, ("cat", "dog"), fingerprints))[::step], output=tmp_path)
        assert all_subjects(tmp_path) == [["cat"], ["dog"]]


@pytest.mark.parametrize("link", ["x.xmp", "x.NEF.XMP"])
def test_no_link_leads_a_sidecar_outside_the_output_folder(raw, link, tmp_path):
    outside = shutil.copyfile(RELEASED, tmp_path / "outside.xmp")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / link).symlink_to(outside)
    assert write(Outcome("x.NEF", raw, annotation(file="x.NEF")), output=tmp_path / "out") == 1
    assert outside.read_bytes() == RELEASED.read_bytes()


def test_a_photo_keeps_its_sidecar_when_retouched_moved_or_tagged(jpeg, tmp_path):
    annotate(jpeg, "cat", tmp_path / "out")
    annotate(photo(jpeg, seed=5), "cairn", tmp_path / "out")
    moved = jpeg.parent.rename(tmp_path / "renamed") / jpeg.name
    edit(moved, "-XMP:Subject=holiday")
    annotate(moved, "dog", tmp_path / "out")
    assert all_subjects(tmp_path / "out") == [["holiday", "dog"]]


def test_search_results_written_among_their_photos_start_from_them(tmp_path):
    with photo(tmp_path / "1.jpg", "-XMP:Subject=holiday").open("rb") as file:
        fingerprint = embedded.read(file).fingerprint
    write(found("dog", "another"), found("cat", fingerprint), output=tmp_path)
    assert subjects(tmp_path / "1.jpg.xmp") == ["holiday", "cat"]
