"""When a file in a watched folder counts as complete. Time passes only as a test says."""

import pytest

from sia.sources import arrivals as module
from sia.sources.arrivals import DOUBT_SECONDS, STILL_SECONDS, Arrivals
from tests import patterns

JPEG, BMP = patterns.photo("red", 1), patterns.photo("red", 1, format="BMP")


class Watch:
    def __init__(self, folder):
        self.now, self.troubles = 0, []
        self.arrivals = Arrivals(folder, [folder / "masks"], self.troubles.append, lambda: self.now)

    def after(self, seconds):
        """The photos that are handed on within that time, by name."""
        taken = {}
        for _ in range(seconds + 1):
            self.now += 1
            for photo in filter(None, map(self.arrivals.take, self.arrivals.ready())):
                assert photo.file not in taken
                taken[photo.file] = photo.open().read()
        return taken


@pytest.fixture
def watch(tmp_path):
    return Watch(tmp_path)


def test_new_and_changed_photos_come_once_and_nothing_of_sias_own(watch, tmp_path):
    for name in ("a/b/1.jpg", "masks/1.jpg.png", ".1.jpg.tmp", "2.jpg.part"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(JPEG)
    (tmp_path / "a/b/1.jpg.xmp").write_text("<x:xmpmeta/>")
    assert watch.after(0) == {}
    assert watch.after(STILL_SECONDS) == {"a/b/1.jpg": JPEG}
    assert watch.after(60) == {}
    (tmp_path / "a/b/1.jpg").write_bytes(BMP)
    assert watch.after(60) == {"a/b/1.jpg": BMP}


def test_a_file_waits_while_it_grows(watch, tmp_path):
    for size in range(100, 1000, 100):
        (tmp_path / "1.bmp").write_bytes(BMP[:size])
        assert watch.after(0) == {}


def test_a_file_waits_for_as_long_as_it_is_open_for_writing(watch, tmp_path):
    with (tmp_path / "1.bmp").open("wb", buffering=0) as file:
        file.write(BMP)
        assert watch.after(DOUBT_SECONDS + 10) == {}
    with (tmp_path / "1.bmp").open("rb"):
        assert watch.after(STILL_SECONDS) == {"1.bmp": BMP}


def test_a_file_without_its_ending_is_given_time_and_then_taken_as_it_is(watch, tmp_path):
    for name in ("slow.jpg", "cut.jpg"):
        (tmp_path / name).write_bytes(JPEG[:-2])
    assert watch.after(DOUBT_SECONDS - 5) == {}
    (tmp_path / "slow.jpg").write_bytes(JPEG)
    assert watch.after(DOUBT_SECONDS) == {"slow.jpg": JPEG, "cut.jpg": JPEG[:-2]}


def test_a_file_that_is_written_again_before_its_turn_is_not_read(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "OLD_SECONDS", -60)
    (tmp_path / "1.bmp").write_bytes(BMP)
    [arrival] = watch.arrivals.ready()
    (tmp_path / "1.bmp").write_bytes(BMP[:100])
    assert watch.arrivals.take(arrival) is None


def test_a_folder_that_goes_away_is_waited_for(tmp_path):
    watch = Watch(folder := patterns.folder(tmp_path / "in", [1], ["red"]))
    assert len(watch.after(5)) == 1
    folder.rename(tmp_path / "away")
    assert watch.after(5) == {} and "is gone" in watch.troubles[0]
    patterns.folder(tmp_path / "away", [2], ["red"]).rename(folder)
    assert list(watch.after(5)) == ["red/2.jpg"]
