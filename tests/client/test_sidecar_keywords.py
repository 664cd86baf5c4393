"""A sidecar adds to what a person has, and never hides or undoes it."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from sia.files import Outcome
from sia_shared.domain.annotation import Template
from tests.client.sidecars import annotate, snapshot, write
from tests.shared.annotations import annotation, labelled_as
from tests.shared.photos import edit, lists, photo, subjects, tags, through_exiv2

RELEASED = Path(__file__).parents[1] / "fixtures/format-1/sidecar.xmp"
REMOVALS = ["-Subject-=cat", "-HierarchicalSubject-=animal|cat", "-TagsList-=animal/cat"]


@pytest.fixture(params=["beside", "-o"])
def out(request, tmp_path):
    return tmp_path / "out" if request.param == "-o" else None


@pytest.fixture
def jpeg(tmp_path):
    return photo(tmp_path / "photos/1.jpg")


@pytest.mark.parametrize(
    "written",
    [
        ("-XMP:Subject=holiday", "-XMP:Description=Us"),
        ("-IPTC:Keywords=holiday", "-IPTC:Caption-Abstract=Us"),
    ],
)
def test_a_new_sidecar_starts_from_the_photo_and_is_then_left_alone(jpeg, written, out, tmp_path):
    edit(jpeg, *written, "-XMP:Rating=4", "-XMP:GPSLatitude=12")
    sidecar = annotate(jpeg, "cat", out)
    assert lists(sidecar) == [["holiday", each] for each in ("cat", "animal|cat", "animal/cat")]
    assert (tags(sidecar)["Description"], tags(sidecar)["Rating"]) == ("Us", 4)
    assert "GPSLatitude" not in tags(sidecar)
    before = snapshot(tmp_path)
    annotate(jpeg, "cat", out)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["1.jpg.xmp", "1.jpg.XMP", "1.xmp", "1.XMP"])
@pytest.mark.parametrize(
    "written",
    ["-HierarchicalSubject=Italy|Rome", "-TagsList=Italy/Rome", "-LastKeywordXMP=Italy/Rome"],
)
def test_every_list_holds_the_keywords_of_any_one(jpeg, name, written, out):
    edit(jpeg.with_name(name), written, "-Subject=garden")
    sidecar = annotate(jpeg, "cat", out)
    if name == "1.jpg.XMP" and not out:
        sidecar = jpeg.with_name(name)
    assert list(map(set, lists(sidecar))) == [
        {"Rome", "garden", "cat"},
        {"Italy|Rome", "garden", "animal|cat"},
        {"Italy/Rome", "garden", "animal/cat"},
    ]


def test_later_changes_inside_the_photo_are_followed(jpeg, out):
    edit(jpeg, "-XMP:Subject=a", "-XMP:Subject=b", "-XMP:Description=one")
    annotate(jpeg, "cat", out)
    edit(jpeg, "-XMP:Subject=b", "-XMP:Subject=c", "-XMP:Description=two")
    found = tags(annotate(jpeg, "cat", out))
    assert (found["TagsList"], found["Description"]) == (["b", "c", "animal/cat"], "two")


def test_what_a_person_took_out_of_the_sidecar_does_not_return_from_the_photo(jpeg, out):
    edit(jpeg, "-XMP:Subject=holiday", "-XMP:Description=old")
    edit(annotate(jpeg), "-Subject-=holiday", "-Description=")
    for _ in range(2):
        found = tags(annotate(jpeg, "cat", out))
        assert (found["TagsList"], found.get("Description")) == (["animal/cat"], None)


def test_a_sidecar_copied_into_its_photo_harms_neither(jpeg, out):
    edit(jpeg, "-XMP:Subject=holiday", "-XMP:Description=Us")
    sidecar = annotate(jpeg, "cat", out, template=Template(agents=("Ann",)))
    edit(jpeg, "-tagsFromFile", sidecar, "-all:all")
    assert tags(jpeg)["Description"] == "Us"
    for _ in range(2):
        found = tags(annotate(jpeg, "dog", out, template=Template(agents=("Bo",))))
        assert (found["Subject"], found["PersonInImage"]) == (["holiday", "dog"], ["Bo"])


def test_each_collection_replaces_only_its_own(jpeg, out):
    def answer(collection, concept):
        return sorted(subjects(annotate(jpeg, concept, out, collection=collection)))

    answer("subject", "cat")
    assert answer("place", "dog") == ["cat", "dog"]
    assert answer("subject", "dog") == answer("subject", None) == ["dog"]
    assert answer("subject", "cairn") == ["cairn", "dog"]


def test_runs_at_the_same_time_lose_nothing(jpeg, out):
    def run(name):
        return write(
            Outcome("1.jpg", jpeg, labelled_as(name, file="1.jpg", collection=name)), output=out
        )

    with ThreadPoolExecutor(8) as pool:
        assert not any(pool.map(run, "abcdefgh"))
    assert sorted(subjects((out or jpeg.parent) / "1.jpg.xmp")) == list("abcdefgh")


def test_a_persons_keyword_keeps_its_spelling(jpeg):
    edit(jpeg, "-IPTC:Keywords=AC/DC")
    for _ in range(2):
        assert lists(annotate(jpeg, None)) == [["AC/DC"]] * 3


@pytest.mark.parametrize("removal", REMOVALS)
def test_a_keyword_removed_from_any_list_stays_removed(jpeg, removal, out):
    edit(annotate(jpeg, "cat", out), removal)
    for concept in ("cat", "cat", "dog", "cat"):
        sidecar = annotate(jpeg, concept, out)
        assert list(map(len, lists(sidecar))) == [int(concept == "dog")] * 3
    edit(sidecar, "-Subject+=cat")
    assert subjects(annotate(jpeg, "dog", out)) == ["cat", "dog"]


def test_a_removal_beside_the_photo_reaches_the_output_folder(jpeg, tmp_path):
    beside = annotate(jpeg)
    annotate(jpeg, "cat", tmp_path / "out")
    edit(beside, REMOVALS[0])
    assert subjects(annotate(jpeg, "cat", tmp_path / "out")) == []


def test_later_edits_both_beside_the_photo_and_under_the_output_are_kept(jpeg, tmp_path):
    beside = jpeg.with_name("1.jpg.xmp")
    edit(beside, "-Subject=holiday", "-Rating=4")
    edit(annotate(jpeg, "cat", tmp_path / "out"), "-Subject+=beach", "-Label=Red")
    edit(beside, "-Subject+=Toto", "-Rating=5")
    found = tags(annotate(jpeg, "dog", tmp_path / "out"))
    assert set(found["Subject"]) == {"holiday", "Toto", "beach", "dog"}
    assert (found["Rating"], found["Label"]) == (5, "Red")


def test_a_correction_outlives_a_change_to_the_photos_metadata(jpeg):
    annotate(jpeg, "cat", id="first", source="person")
    assert subjects(annotate(jpeg, "dog", id="second")) == ["cat"]
    assert subjects(annotate(jpeg, "cairn", id="second", source="person")) == ["cairn"]
    assert subjects(annotate(jpeg, "dog", id="second")) == ["dog"]


def test_our_keywords_are_still_ours_after_exiv2(jpeg, out):
    edit(jpeg, "-XMP:Subject=holiday")
    through_exiv2(annotate(jpeg, "cat", out))
    found = tags(annotate(jpeg, "dog", out))
    assert (found["Subject"], found["Rating"]) == (["holiday", "dog"], 2)
    assert len(found["Findings"]) == 1


@pytest.mark.parametrize("rewritten", [False, True])
def test_a_sidecar_of_the_first_version_is_recognised(jpeg, rewritten, out):
    old = Path(shutil.copyfile(RELEASED, jpeg.with_name("1.jpg.xmp")))
    edit(old, "-Subject+=holiday")
    if rewritten:
        through_exiv2(old)
        assert b"urn:sia:terms:/" in old.read_bytes()
    place = replace(labelled_as("Rome"), collection="place")
    write(Outcome("1.jpg", jpeg, replace(place, file="1.jpg")), output=out)
    assert "cairn" in subjects((out or jpeg.parent) / old.name)
    for _ in range(2):
        sidecar = annotate(jpeg, "dog", out)
        assert lists(sidecar)[1] == ["holiday", "animal|dog", "animal|Rome"]
        assert "Description" not in tags(sidecar)
    assert b"urn:sia:terms" not in sidecar.read_bytes()


def test_a_keyword_removed_from_a_sidecar_of_the_first_version_stays_removed(jpeg):
    edit(shutil.copyfile(RELEASED, jpeg.with_name("1.jpg.xmp")), "-Subject-=cairn")
    assert lists(annotate(jpeg, "cairn")) == [[], [], []]


def test_boxes_of_one_photo_share_a_sidecar_until_the_next_run(jpeg):
    def box(path, concept, x):
        return Outcome(path.name, path, annotation(concept, box=(x, 0, 1, 1)))

    other = photo(jpeg.with_name("2.jpg"), seed=1)
    write(box(jpeg, "cat", 0), box(jpeg, "cairn", 1), box(other, "cat", 0), box(jpeg, "dog", 2))
    assert subjects(jpeg.with_name("1.jpg.xmp")) == ["cat", "cairn", "dog"]
    assert subjects(annotate(jpeg, "dog")) == ["dog"]


def test_a_broken_sidecar_fails_its_photo_and_is_left_alone(jpeg, capsys):
    jpeg.with_name("1.jpg.xmp").write_bytes(RELEASED.read_bytes()[:300])
    before = snapshot(jpeg.parent)
    assert write(Outcome("1.jpg", jpeg, annotation())) == 1
    assert snapshot(jpeg.parent) == before
    assert "1.jpg.xmp was left as it is" in capsys.readouterr().err
