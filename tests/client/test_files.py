import os
from pathlib import Path

import pytest

from sia.files import Walk
from tests.needs import data

JPEG = b"\xff\xd8\xff\xe0 and so on"


def make(root, *names, content=JPEG):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def files(*paths):
    return [photo.file for photo in Walk(paths)]


def test_photos_come_in_order_named_from_the_path_given(tmp_path):
    names = ["2.JPG", "a/1.jpg", "b/1.jpg", "b/c/no suffix", "cafe\u0301.jpg", "café.jpg", "犬.txt"]
    make(tmp_path, *reversed(names))
    assert [(photo.file, photo.path) for photo in Walk([tmp_path])] == [
        (name, tmp_path / name) for name in names
    ]


def test_what_is_passed_over_is_counted_once(tmp_path):
    litter = [".DS_Store", "._1.jpg", "__MACOSX/1.jpg", "Thumbs.db", "@eaDir/1.jpg/thumb.jpg"]
    make(tmp_path, "1.jpg", *litter, "#recycle/1.jpg", "$RECYCLE.BIN/1.jpg", ".cache/1.jpg")
    make(tmp_path, "1.jpg.xmp", "notes", content=b"BMW and other notes on the photos")
    make(tmp_path, "1.xmp", content=b'<?xml version="1.0"?><x:xmpmeta><svg/></x:xmpmeta>')
    make(tmp_path, "1.tif.ovr", content=b"II*\0")
    (tmp_path / "nothing").mkdir()
    os.mkfifo(tmp_path / "pipe.jpg")
    walk = Walk([tmp_path])
    assert len(list(walk)) == len(list(walk)) == walk.count() == 1
    assert walk.skipped == {
        "hidden and system files": 9,
        "sidecars and documents": 3,
        "empty folders": 1,
        "pipes and devices": 1,
    }


def test_every_format_is_known_without_its_suffix(tmp_path):
    images = [path for path in data("formats").rglob("*") if path.is_file()]
    for number, image in enumerate(images):
        (tmp_path / str(number)).symlink_to(image)
    assert Walk([tmp_path]).count() == len(images) > 0


def test_raw_files_and_pictures_that_cannot_be_read_are_never_passed_over(tmp_path):
    suffixes = "CR2 CR3 NEF arw dng dpx eps hif jpg jxl orf pdf psb psd raf raw rw2 svg"
    by_suffix = [f"1.{suffix}" for suffix in suffixes.split()]
    make(tmp_path, *by_suffix, content=b"")
    starts = [b"%PDF-1.7", b"8BPS", b"\xff\x0a", b"IIU\0", b"<?xml?>\n<!DOCTYPE svg []><svg>"]
    for number, start in enumerate(starts):
        make(tmp_path, f"2-{number}", content=start)
    assert files(tmp_path) == by_suffix + [f"2-{number}" for number in range(len(starts))]


def test_what_should_be_a_photo_is_sent_on_to_fail_with_its_cause(tmp_path):
    make(tmp_path, "in/empty.jpg", ".named.txt", content=b"")
    (tmp_path / "in/dangling.jpg").symlink_to("gone")
    paths = [tmp_path / "in", tmp_path / ".named.txt", tmp_path / "missing", Path("x" * 300)]
    assert files(*paths) == ["dangling.jpg", "empty.jpg", ".named.txt", "missing", "x" * 300]


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read any folder")
def test_a_locked_folder_is_sent_on_to_fail(tmp_path):
    (tmp_path / "locked").mkdir(mode=0)
    assert files(tmp_path) == ["locked"]


def test_links_are_followed_but_not_round_a_loop(tmp_path):
    make(tmp_path, "elsewhere/1.jpg", "in/2.jpg")
    (tmp_path / "in/linked").symlink_to("../elsewhere")
    (tmp_path / "in/loop").symlink_to(".")
    walk = Walk([tmp_path / "in"])
    assert [photo.file for photo in walk] == ["2.jpg", "linked/1.jpg"]
    assert walk.skipped == {"links that loop": 1}


def test_names_grow_only_when_two_photos_would_share_one(tmp_path):
    make(tmp_path, "a/x/1.jpg", "b/x/1.jpg", "c/x/2.jpg")
    assert files(tmp_path / "a", tmp_path / "c") == ["x/1.jpg", "x/2.jpg"]
    assert files(tmp_path / "a", tmp_path / "c/../b") == ["a/x/1.jpg", "b/x/1.jpg"]
    assert files(tmp_path / "a/x/1.jpg", tmp_path / "b/x") == ["a/x/1.jpg", "b/x/1.jpg"]


def test_a_photo_named_twice_is_sent_once(tmp_path):
    make(tmp_path, "a/1.jpg")
    assert files(tmp_path, tmp_path / "a", tmp_path / "a/1.jpg") == ["a/1.jpg"]


def test_a_name_that_is_not_utf8_is_spelt_out(tmp_path):
    make(tmp_path, os.fsdecode(b"caf\xe9.jpg"))
    [photo] = Walk([tmp_path])
    assert (photo.file, photo.path.read_bytes()) == (r"caf\xe9.jpg", JPEG)
