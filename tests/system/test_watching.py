"""`sia annotate --watch` on a folder."""

import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.watching import fill
from tests import patterns
from tests.harness import SIA, environment, eventually, run_sia


@contextmanager
def watching(system, *arguments):
    command = [*SIA, "annotate", "--watch", *map(str, arguments)]
    with subprocess.Popen(command, env=environment(home=system.home)) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_each_file_is_annotated_once_and_whole_though_things_die(system, stripes, tmp_path):
    assert fill(system, stripes, tmp_path, 81) == {}


def test_sidecars_are_kept_up_to_date_and_never_annotated(system, stripes, tmp_path):
    folder = patterns.folder(tmp_path / "watched", [70], ["red"])
    sidecar = folder / "red/70.jpg.xmp"
    with watching(system, folder, "-c", stripes, "-f", "xmp"):
        eventually(lambda: sidecar.exists() and ">red<" in sidecar.read_text())
        (folder / "red/70.jpg").write_bytes(patterns.photo("blue", 70))
        eventually(lambda: ">blue<" in sidecar.read_text())
    assert ">red<" not in sidecar.read_text()
    assert {each.file for each in system.client.search("", stripes)} == {"red/70.jpg"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("{in} -f coco", "choose from table, jsonl, csv"),
        ("{in}/typo", "is not a folder"),
        ("{in} --masks {in}", "a folder of its own"),
    ],
)
def test_what_cannot_be_watched_is_refused_before_anything_starts(arguments, words, tmp_path):
    given = arguments.format(**{"in": tmp_path}).split()
    result = run_sia("annotate", "--watch", *given, home=tmp_path / "home")
    assert result.returncode == 1 and words in result.stderr
    assert not (tmp_path / "home").exists()
